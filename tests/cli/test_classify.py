import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile
from click.testing import CliRunner

import radarhar
from radarhar.cli import classify, main
from radarhar.recordings.iq import write_wav
from signals import visit


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_wav(tmp_path / "a.wav", visit()[1], simulated=True)


def run(*arguments):
    return CliRunner().invoke(main, ["classify", *arguments], catch_exceptions=False)


def records(*arguments):
    return [json.loads(line) for line in run(*arguments, "--format", "jsonl").stdout.splitlines()]


def test_json_lines_have_every_bin_and_stage():
    soundfile.write("b.wav", visit()[1], 2500)
    lines = records("b.wav")
    bins = [line for line in lines if line["type"] == "bin"]
    assert [line["t"] for line in bins] == [n / 5 for n in range(round(visit()[0].seconds * 5))]
    assert list(bins[0]) == ["file", "type", "t", "activity", "confidence", "present"]
    assert [line["stage"] for line in lines if line["type"] == "fall"] == ["suspected", "confirmed"]


def test_the_api_gives_what_the_command_prints():
    bins = [event for event in radarhar.classify("a.wav") if isinstance(event, radarhar.Bin)]
    assert [b.activity for b in bins] == [
        r["activity"] for r in records("a.wav") if "activity" in r
    ]


def test_the_timeline_is_short_in_order_and_says_simulated():
    heading, *lines = run("a.wav").stdout.splitlines()
    assert heading == "a.wav (simulated)"
    assert len(lines) < 25
    assert lines == sorted(lines, key=lambda line: line.split()[0])
    assert "FALL CONFIRMED" in lines[-1]


def test_a_files_name_stays_text_in_csv():
    Path("a.wav").rename("=1+1, b.wav")
    rows = list(csv.DictReader(io.StringIO(run("=1+1, b.wav", "--format", "csv").stdout)))
    assert {(row["file"], row["simulated"]) for row in rows} == {("'=1+1, b.wav", "true")}


def test_a_silent_file_is_unknown_not_empty():
    soundfile.write("b.wav", [[0.25, 0.25]] * 44_100, 44_100)
    assert [(r["activity"], r["present"]) for r in records("b.wav")] == [(None, None)] * 5


def test_a_dataset_folder_gives_each_files_settings(monkeypatch):
    Path("index.csv").write_text("file,carrier_ghz\na.wav,24.125\na.wav,61\n")
    expected = records("a.wav") + records("a.wav", "--carrier-ghz", "61")
    assert records(".") == expected
    monkeypatch.setattr(classify, "PARALLEL_BYTES", 0)
    assert records(".") == expected


def test_a_plot_is_written():
    assert run("a.wav", "--plot", "a.svg").exit_code == 0
    assert "a.wav (simulated)" in Path("a.svg").read_text()
    assert "fall confirmed" in Path("a.svg").read_text()


def test_a_bad_file_is_named_and_the_others_are_done():
    Path("b.wav").touch()
    command = [Path(sys.executable).parent / "radarhar", "classify", "b.wav", "a.wav"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (1, "Error: b.wav: the file is empty\n")
    assert "walk" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gone.wav"], "gone.wav: No such file"),
        (["."], "has no index.csv"),
        (["a.wav", "--carrier-ghz", "0"], "carrier_ghz is 0"),
        (["a.wav", "--model", "a.wav"], "not a model"),
        (["a.wav", "--plot", "a.doc"], "end the plot's name"),
        (["a.wav", "--plot", "gone/a.png"], "No such file"),
    ],
)
def test_a_failure_is_one_plain_line(arguments, cause):
    result = run(*arguments)
    assert result.exit_code == 1
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1
