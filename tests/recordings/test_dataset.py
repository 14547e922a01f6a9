import pytest

from radarhar.errors import RecordingError
from radarhar.recordings.dataset import Entry, Span, read_index, write_index
from radarhar.settings import RadarSettings


def test_an_index_and_its_labels_survive_a_round_trip(tmp_path):
    settings = RadarSettings(carrier_ghz=10.525, invert=True)
    entry = Entry(path=tmp_path / "a, b.wav", subject="s1", activity="walk", settings=settings)
    write_index(tmp_path, [entry])
    entry.write_spans([Span(0, 1.5, "walk")])
    assert read_index(tmp_path) == [entry]
    assert entry.spans() == [Span(0, 1.5, "walk")]


def test_a_spreadsheets_index_reads_like_a_clean_one(tmp_path):
    (tmp_path / "index.csv").write_text(
        "\ufeffMy recordings;;;\r\nActivity;FILE;Carrier GHz;Subject\r\n;;;\r\n"
        "Sit down ;day\\a.wav;5,8;S1\r\n"
    )
    settings = RadarSettings(carrier_ghz=5.8)
    assert read_index(tmp_path) == [
        Entry(path=tmp_path / "day/a.wav", subject="s1", activity="sit_down", settings=settings)
    ]


def test_the_index_wins_over_defaults_only_where_it_speaks(tmp_path):
    (tmp_path / "index.csv").write_text("file,carrier_ghz\na.wav,61\nb.wav,\n")
    entries = read_index(tmp_path, RadarSettings(carrier_ghz=10))
    assert [entry.settings.carrier_ghz for entry in entries] == [61, 10]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file\n", "lists no recordings"),
        ("file,carrier_ghz\na.wav,24125\n", "line 2: carrier_ghz is 24125: give it in GHz"),
        ("file,invert\na.wav,maybe\n", "line 2: invert is 'maybe'"),
        ("file,subject\n,s1\n", "line 2: no file"),
        ("file,File\na,b\n", "a column twice"),
    ],
)
def test_a_bad_index_names_its_line(tmp_path, text, cause):
    (tmp_path / "index.csv").write_text(text)
    with pytest.raises(RecordingError, match=cause):
        read_index(tmp_path)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [("2,1,walk", "line 2"), (",1,walk", "line 2"), ("0,2,walk\n1,3,run", "overlap")],
)
def test_bad_labels_are_refused(tmp_path, rows, cause):
    (tmp_path / "a.wav.labels.csv").write_text(f"start_s,end_s,activity\n{rows}\n")
    with pytest.raises(RecordingError, match=cause):
        Entry(path=tmp_path / "a.wav").spans()


def test_a_name_is_one_person_however_its_accents_were_typed(tmp_path):
    (tmp_path / "index.csv").write_text("file,subject\na.wav,Zo\u00eb\nb.wav,ZOE\u0308\n", "utf-8")
    assert {entry.subject for entry in read_index(tmp_path)} == {"zo\u00eb"}


@pytest.mark.parametrize("row", ['990.5;"1,200";walk', "990,5;1.200;walk"])
def test_a_thousands_separator_is_not_taken_for_a_decimal_mark(tmp_path, row):
    (tmp_path / "a.wav.labels.csv").write_text(f"start_s;end_s;activity\n{row}\n")
    with pytest.raises(RecordingError, match=r"line 2: end_s .* thousands"):
        Entry(path=tmp_path / "a.wav").spans()
