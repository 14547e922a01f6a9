import numpy as np
from click.testing import CliRunner

from radarhar_training.cli import main
from radarhar_training.doppler.paper import experiments, networks
from radarhar_training.doppler.paper.groups import load_study
from radarhar_training.simulate import Plan, simulate


def test_the_report_holds_people_out_and_scores_what_was_predicted(tmp_path, monkeypatch):
    runs = []

    def half_right(design, labels, known, unknown, steps):
        assert not {g.entry.subject for g in known} & {g.entry.subject for g in unknown}
        runs.append(design)
        return [np.where(np.arange(200) % 2, g.truth, (g.truth + 1) % 5) for g in unknown]

    monkeypatch.setattr(experiments, "predict", half_right)
    arguments = [
        "reproduce",
        "cw",
        "--groups",
        "1",
        "--work",
        str(tmp_path),
        "--out",
        str(tmp_path / "r.html"),
    ]
    for _ in range(2):  # the second finds every run done
        assert CliRunner().invoke(main, arguments, catch_exceptions=False).exit_code == 0
        assert len(runs) == 4 * 5 + 8
    page = (tmp_path / "r.html").read_text()
    assert "protocol (simulated)" in page
    assert "<td>Streaming int8</td><td>50.0%</td>" in page
    assert page.count("<img") == 4


def test_the_papers_network_learns(tmp_path):
    simulate(tmp_path, Plan(scene="paper"), 2)
    study = load_study(tmp_path, "protocol", 5)
    known, unknown = study.split(0)
    design = networks.Design(layers=1, units=16, learning_rate=0.01)
    predictions = networks.predict(design, study.labels, known, unknown, 40)
    assert np.mean([p == g.truth for p, g in zip(predictions, unknown, strict=True)]) > 0.5
