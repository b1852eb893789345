import io
import json

import pytest

from captions.cli.match import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "terms.txt").write_text("escort\n赌场\n", "utf-8")
    (tmp_path / "allow.txt").write_text("police escort\n")
    (tmp_path / "empty.txt").touch()

    def run(arguments, data=b""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        return main(arguments.split()), *capsys.readouterr()

    return run


def test_each_line_of_input_gets_one_line_of_hits_in_code_points(run):
    status, out, _ = run("terms.txt --allow allow.txt", "🎰\u2028賭場\r\n\npolice escort".encode())
    hit = {"term": "赌场", "start": 2, "end": 4, "reasons": ["traditional"], "likely": False, "value": ""}
    assert (status, list(map(json.loads, out.splitlines()))) == (0, [{"hits": [hit]}, {"hits": []}, {"hits": []}])


def test_the_starter_lists_take_the_place_of_a_file(run):
    status, out, _ = run("--starter", "一三九一二三四五六七零\n你好\ndouyin.com".encode())
    hits = [[(hit["term"], hit["value"]) for hit in json.loads(line)["hits"]] for line in out.splitlines()]
    assert (status, hits) == (0, [[("{phone}", "13912345670")], [], []])


@pytest.mark.parametrize("arguments", ["", "--starter terms.txt"])
def test_either_a_file_or_the_starter_lists_must_be_named(run, arguments):
    with pytest.raises(SystemExit, match="2"):
        run(arguments)


@pytest.mark.parametrize(
    ("arguments", "data", "cause"),
    [
        ("missing.txt", b"", "missing.txt: No such file"),
        ("empty.txt", b"", "empty.txt: The list holds no terms"),
        ("terms.txt --allow empty.txt", "fine\n赌场".encode("gbk"), "Line 2 of standard input is not UTF-8"),
    ],
)
def test_bad_input_is_named(run, arguments, data, cause):
    status, _, error = run(arguments, data)
    assert status == 1
    assert cause in error


def test_an_ambiguous_list_names_its_option_and_exact_marks_count(run, tmp_path):
    (tmp_path / "export.csv").write_bytes("term,exact\ncrème,no\ncasino,yes\n".encode("cp1252"))
    assert "Give --encoding NAME" in run("export.csv")[2]
    assert "Give --allow-encoding NAME" in run("terms.txt --allow export.csv")[2]
    _, out, notes = run("export.csv --encoding cp1252", b"c4sino\nCASINO\ncreme")
    assert [len(json.loads(line)["hits"]) for line in out.splitlines()] == [0, 1, 1]
    assert "export.csv:1: Skipped “term | exact”. It is a heading." in notes
