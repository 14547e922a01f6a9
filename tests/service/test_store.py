import contextlib
import random
import resource
import shutil
import sqlite3

import pytest

from radarhar.service.alarms import OpenAlarms
from radarhar.service.messages import Alarm, EventType, Notices
from radarhar.service.outbox import MAX_EVENTS, Outbox
from radarhar.service.sensor import Memory
from radarhar.service.store import RETRY_S, ROUTINE_WAIT_S, Store

RAISED = Memory(alarms=OpenAlarms(raised=Alarm(id="a-1", time="2020-01-01T00:00:00+00:00")))


def notices(*event_types):
    maker = Notices("test", simulated=True)
    for event_type in event_types:
        maker.add(EventType(event_type), activity="stand_up", confidence=0.99)
    return maker.take()


def after_power_cut(folder):
    """What another process finds, if this one never gets to close its store."""
    shutil.copytree(folder, folder.with_name("copy"), dirs_exist_ok=True)
    with contextlib.closing(Store(folder.with_name("copy"), "test")) as store:
        return store.memory, list(store.outbox.waiting.values())


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "state"


@pytest.fixture
def store(folder):
    with contextlib.closing(Store(folder, "test")) as store:
        yield store


@contextlib.contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_an_alarm_is_saved_at_once_with_all_before_it_and_forgotten_once_sent(store, folder):
    made = notices("activity", "fall_confirmed")
    store.keep(Memory(), made[:1], 0)
    store.keep(RAISED, made[1:], 0)
    assert after_power_cut(folder) == (RAISED, made)
    for notice in made:
        store.outbox.remove(notice.id)
    store.keep(RAISED, [], 1)
    assert after_power_cut(folder) == (RAISED, [])
    assert (folder / "test.sqlite").stat().st_mode & 0o077 == 0


def test_routine_events_touch_the_card_only_if_they_stay_unsent(store, folder):
    before = (folder / "test.sqlite").read_bytes()
    for now_s in range(1000):
        (notice,) = notices("activity")
        store.keep(Memory(), [notice], now_s)
        store.outbox.remove(notice.id)
    store.keep(Memory(), [notice], 1000)
    assert (folder / "test.sqlite").read_bytes() == before
    store.keep(Memory(), [], 1000 + ROUTINE_WAIT_S)
    assert after_power_cut(folder)[1] == [notice]


def test_a_full_outbox_drops_routine_events_first_and_keeps_the_order():
    kinds = ["fall_confirmed", "activity", "problem", "activity", "problem", "fall_confirmed"]
    made = notices(*kinds)
    assert Outbox(made, limit=5).oldest(9) == [made[0], *made[2:]]
    outbox = Outbox(made + notices("activity"), limit=3)
    assert (outbox.oldest(9), outbox.dropped) == ([made[0], *made[4:]], 4)


def test_a_whole_outbox_comes_and_goes_without_new_space(store, folder):
    def sizes():
        return {file.name: file.stat().st_size for file in folder.iterdir()}

    before = sizes()
    made = notices(*["activity"] * MAX_EVENTS, "fall_confirmed")
    store.keep(RAISED, made, 0)
    assert after_power_cut(folder) == (RAISED, made[1:])
    for notice in made:
        store.outbox.remove(notice.id)
    store.keep(RAISED, [], 1)
    assert sizes() == before


def test_when_no_write_succeeds_it_carries_on_and_saves_later(store, folder):
    made = notices("fall_confirmed")
    with files_limited_to(0):
        store.keep(RAISED, made, 0)
    assert "cannot save" in store.problem
    assert store.outbox.oldest(9) == made
    store.keep(RAISED, [], RETRY_S)
    assert (store.problem, after_power_cut(folder)) == (None, (RAISED, made))


def test_a_state_folder_that_cannot_be_made_is_named(folder):
    folder.write_text("a file")
    with contextlib.closing(Store(folder, "test")) as store:
        store.keep(RAISED, notices("fall_confirmed"), 0)
        assert str(folder) in store.problem


def test_a_file_of_another_format_is_set_aside(folder):
    Store(folder, "test").close()
    with contextlib.closing(sqlite3.connect(folder / "test.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with contextlib.closing(Store(folder, "test")) as store:
        assert "format 99" in store.problem
        assert (folder / "test.damaged").exists()


@pytest.mark.parametrize("seed", range(12))
def test_after_any_damage_the_next_alarm_is_saved(folder, seed):
    rng = random.Random(seed)
    with contextlib.closing(Store(folder, "test")) as store:
        store.keep(Memory(), notices(*["problem"] * 50), 0)
    content = bytearray((folder / "test.sqlite").read_bytes())
    for _ in range(2**seed):
        content[rng.randrange(16_384)] = rng.randrange(256)
    (folder / "test.sqlite").write_bytes(content[: rng.choice([None, None, 5000])])
    made = notices("fall_confirmed")
    with contextlib.closing(Store(folder, "test")) as store:
        store.keep(RAISED, made, 0)
        memory, waiting = after_power_cut(folder)
    assert (memory, waiting[-1:]) == (RAISED, made)
