import numpy as np
import pytest

from radarhar.errors import RecordingError
from radarhar.frontend.doppler import DopplerFrontEnd
from radarhar.history.clips import Clips
from radarhar.history.recent import Recent
from radarhar.history.timeline import Timeline, paint
from radarhar.recordings import open_recording
from radarhar.recordings.dataset import Span, read_index
from radarhar.settings import RadarSettings


@pytest.fixture(scope="module")
def excerpt():
    """Bins 10 to 59 of noise from an inverted HB100, with a fall from 4 s to 5 s."""
    recent, front_end = (
        Recent("doppler", RadarSettings(carrier_ghz=10.525, invert=True)),
        DopplerFrontEnd(),
    )
    for chunk in np.array_split(np.random.default_rng(0).integers(-9999, 9999, (40_000, 2)), 37):
        recent.hear(chunk)
        recent.see(front_end.process(chunk), [])
    for view in recent.views():
        view.activity = "fall" if 30 <= view.number < 35 else "walk"
    return recent.excerpt(10, 60)


def test_painting_equals_painting_second_by_second():
    rng, spans, seconds = np.random.default_rng(0), [], {}
    for _ in range(500):
        start, name = int(rng.integers(60)), str(rng.integers(3))
        end = start + int(rng.integers(1, 9))
        paint(spans, Span(start, end, name))
        seconds |= dict.fromkeys(range(start, end), name)
        painted = [(t, s.activity) for s in spans for t in range(s.start_s, s.end_s)]
        assert painted == sorted(seconds.items())


def test_a_correction_never_fills_time_that_was_not_seen():
    timeline = Timeline([Span(0, 2, "walk"), Span(5, 9, "walk")])
    timeline.correct(Span(1, 6, "run"))
    assert timeline.between(1, 6) == [Span(1, 2, "run"), Span(5, 6, "run")]


def test_only_a_person_makes_a_fall_an_example(tmp_path, excerpt):
    clips = Clips(tmp_path, "doppler", cap_bytes=1e7, simulated=True)
    clip = clips.label(clips.keep("a", excerpt, "alarm"), Span(0, 4.2, "run"))
    assert not (tmp_path / "examples/index.csv").exists()
    assert read_index(tmp_path / "falls")[0].spans()[-1] == Span(4.2, 5, "fall")
    clips.judge(clip, fall=False)
    clips.keep("a", excerpt, "alarm")  # the seconds after the fall have come in
    (entry,) = read_index(tmp_path / "examples")
    assert (entry.activity, entry.spans()) == ("", [Span(0, 4.2, "run")])
    assert entry.settings == RadarSettings()  # or the carrier would be applied twice
    recording = open_recording(entry.path, entry.settings)
    assert recording.simulated
    assert sum(len(c) for c in recording.chunks() if isinstance(c, np.ndarray)) == 25_000
    assert not list((tmp_path / "falls").iterdir())


def test_the_cap_drops_old_falls_and_never_an_example(tmp_path, excerpt):
    clips = Clips(tmp_path, "doppler", cap_bytes=400_000, simulated=False)
    clips.judge(clips.keep("a", excerpt, "alarm"), fall=True)
    for name in "bcd":
        clip = clips.keep(name, excerpt, "alarm")
    with pytest.raises(RecordingError, match="storage_mb"):
        clips.judge(clip, fall=False)
    again = Clips(tmp_path, "doppler", cap_bytes=400_000, simulated=False)
    again.load()
    assert list(again.listing) == ["a", "d"]
    assert sum(path.stat().st_size for path in tmp_path.rglob("*.*")) < 400_000
