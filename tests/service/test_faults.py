import pytest

from support import faults


@pytest.mark.parametrize("tls", [False, True])
def test_no_fault_loses_an_alarm_or_leaves_stale_state(tmp_path, tls):
    trial = faults.run(tmp_path, faults=6, tls=tls, seed=int(tls))
    assert set(trial.counts) == set(faults.FAULTS)
    assert {event["alarm_id"] for event in trial.heard.events("fall_confirmed")} == {*trial.alarms}
