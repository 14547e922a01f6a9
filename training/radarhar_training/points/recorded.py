"""Examples from recordings: each as it is, and as poorer boards would have given it."""

from collections.abc import Iterator, Sequence

import numpy as np

from radarhar.frontend.points import cloud
from radarhar.recordings import open_recording
from radarhar.recordings.dataset import Entry
from radarhar.simulator.motion import Rng, smoothed
from radarhar.stream import BIN_S, DOPPLER, Chunk, Flags, Frame, Gap, X
from radarhar_training.examples import Example, one_of
from radarhar_training.points import lanes

PIECE_S = (20, 150)  # a copy starts afresh this often, as the service does after a restart
OTHER_TRACKS_SHARE = 0.3
LEADER_BINS = 4  # the smoothing that decides which track is the person
NO_FALL_NOTES = {  # what the sources' own labels may fairly be called
    "exercise": ("stand", "other"),
    "hold_squat": ("other", "sit"),  # by height alone, the same as a low seat
    "pacing": ("walk", "stand", "other"),
}


def recorded(entry: Entry, labels: Sequence[str], copies: int, rng: Rng) -> list[Example]:
    recording = open_recording(entry.path, entry.settings)
    chunks = list(recording.chunks())
    examples = []
    for copy in range(copies):
        for start_s, piece in _pieces(chunks, rng) if copy else [(0.0, chunks)]:
            features = lanes.features_of(
                _degraded(piece, rng) if copy else piece, recording.settings
            )
            tracked = lanes.followed(features)
            if tracked.sum() < 2:
                continue
            strength = features.values[:, :, cloud.POINTS, cloud.STRENGTH].astype(float)
            leader = smoothed(strength, LEADER_BINS).argmax(axis=1)
            leads = tracked & (leader[:, None] == np.arange(tracked.shape[1]))
            truth = _truth(entry, labels, start_s + (np.arange(len(tracked)) + 0.5) * BIN_S)
            empty = one_of(labels, "empty")
            allowed = np.where(tracked[..., None], truth[:, None] | empty, empty)
            allowed[leads] = truth[leads.any(axis=1)]
            others = tracked & (rng.random(tracked.shape[1]) < OTHER_TRACKS_SHARE)
            examples += lanes.stretches(features, allowed, leads | others)
    return examples or [lanes.joined([], len(labels))]


def _truth(entry: Entry, labels: Sequence[str], time_s: np.ndarray) -> Flags:
    """A clip of a fall also holds what came before and after, so it cannot say when."""
    if entry.note in NO_FALL_NOTES:
        whole = one_of(labels, *NO_FALL_NOTES[entry.note])
    elif entry.activity == "fall":
        whole = np.ones(len(labels), bool)
    else:
        whole = one_of(labels, entry.activity) if entry.activity else ~one_of(labels, "fall", "lie")
    truth = np.tile(whole, (len(time_s), 1))
    if spans := entry.spans():
        truth[:] = ~one_of(labels, "fall")
    for span in spans:
        if span.activity:
            truth[(time_s >= span.start_s) & (time_s < span.end_s)] = one_of(labels, span.activity)
    return truth


def _pieces(chunks: list[Chunk], rng: Rng) -> Iterator[tuple[float, list[Chunk]]]:
    ends_s = np.cumsum([chunk.seconds for chunk in chunks if isinstance(chunk, Frame | Gap)])
    first, start_s = 0, 0.0
    while first < len(chunks):
        last = int(ends_s.searchsorted(start_s + rng.uniform(*PIECE_S))) + 1
        yield start_s, chunks[first:last]
        first, start_s = last, float(ends_s[min(last, len(chunks)) - 1])


def _degraded(chunks: list[Chunk], rng: Rng) -> list[Chunk]:
    """Fewer points, lost frames, wrapped speeds or missing columns."""
    kept = rng.uniform(0.25, 1) if rng.random() < 0.5 else 1
    lost = rng.uniform(0, 0.3) * (rng.random() < 0.3)
    wrap_mps = 0.97 if rng.random() < 0.2 else 0
    blank = [[], [DOPPLER], [X, DOPPLER]][rng.choice(3, p=[0.84, 0.06, 0.1])]
    result: list[Chunk] = []
    for chunk in chunks:
        if isinstance(chunk, Frame) and rng.random() < lost:
            chunk = Gap(chunk.seconds)
        elif isinstance(chunk, Frame):
            points = chunk.points
            # Furniture does not come and go, so only what moves is thinned.
            points = points[(rng.random(len(points)) < kept) | (points[:, DOPPLER] == 0)]
            if wrap_mps:
                points[:, DOPPLER] = (points[:, DOPPLER] + wrap_mps) % (2 * wrap_mps) - wrap_mps
                points[:, DOPPLER] = points[:, DOPPLER].round(3)
            points[:, blank] = np.nan
            chunk = Frame(points, chunk.seconds)
        result.append(chunk)
    return result
