"""The shipped model, through the commands that a user types. The scene is simulated."""

from radarhar.recordings.iq import write_wav
from signals import visit


def test_a_recording_goes_through_emulate_and_run_to_mosquitto(tmp_path, broker, radarhar):
    write_wav(tmp_path / "visit.wav", visit()[1], simulated=True)
    heard = broker.subscribe()
    link = tmp_path / "radar"
    (tmp_path / "a.toml").write_text(f"name = 'test'\nport = '{link}'\nsimulated = true\n")
    radarhar("emulate", tmp_path / "visit.wav", "--link", link, "--speed", 10)
    radarhar("run", "--config", tmp_path / "a.toml", "--broker", broker.url)
    heard.wait_seen("activity", "walk")
    heard.wait("fall", "ON")


def test_the_demo_shows_a_simulated_walk_and_fall_and_ends(radarhar):
    demo = radarhar("demo", "--speed", 10)
    assert demo.wait(200) == 0, demo.output
    messages = [line.split() for line in demo.output.splitlines() if " s  radarhar/" in line]
    assert {message[0] for message in messages} == {"[simulated]"}
    said = [message[-2:] for message in messages]
    assert said.index(["radarhar/demo/activity", "walk"]) < said.index(["radarhar/demo/fall", "ON"])
    assert said[-1] == ["radarhar/demo/event", "fall_acknowledged"]
