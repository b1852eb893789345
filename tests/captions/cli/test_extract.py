"""The extract command, and the subtitle files that it writes."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pysubs2
import pytest

from captions import Box, Caption
from captions.cli.extract import main, result_names
from captions.cli.subtitles import render
from tests.helpers.clips import Text, draw_clip


@pytest.fixture
def clip(tmp_path):
    return str(draw_clip(tmp_path / "我的 clip.mp4", [Text("Easy money 轻松赚", 0.4, 1.2)], seconds=1.6))


def test_a_bad_file_is_named_and_the_others_are_still_read(tmp_path, clip, capsys):
    (tmp_path / "notes.mp4").write_text("no video")
    assert main([str(tmp_path / "notes.mp4"), clip, "--out", str(tmp_path / "out")]) == 1
    assert "notes.mp4: The file is not a video" in capsys.readouterr().err
    [result] = (tmp_path / "out").iterdir()
    assert result.name == "我的 clip.json"
    data = json.loads(result.read_text("utf-8"))
    assert data["complete"] is True
    assert data["captions"][0]["text"].startswith("Easy money")
    assert len(data["captions"][0]["box"]) == 4


@pytest.mark.parametrize(("options", "expected"), [([], []), (["--thorough"], ["Easy money"])])
def test_thorough_reaches_the_reader(tmp_path, options, expected):
    clip = draw_clip(tmp_path / "flash.mp4", [Text("Easy money", 0.08, 0.12)], seconds=0.4, options={"bf": "0"})
    assert main([str(clip), "--out", str(tmp_path), *options]) == 0
    assert [caption["text"] for caption in json.loads((tmp_path / "flash.json").read_text())["captions"]] == expected


@pytest.mark.parametrize("format", ["srt", "vtt"])
def test_subtitle_files_open_in_a_subtitle_library(tmp_path, clip, format):
    assert main([clip, "--out", str(tmp_path), "--format", format]) == 0
    [event] = pysubs2.load(tmp_path / f"我的 clip.{format}")
    assert event.text.startswith("Easy money")
    assert (event.start, event.end) == pytest.approx((400, 1200), abs=70)


def test_text_never_becomes_markup_or_a_new_cue():
    caption = Caption("<b>a</b> {\\an8} -->\n\n& b", 3661.5, 3662, Box(0, 0, 1, 1), 1, ())
    assert render([caption], "srt") == "1\n01:01:01,500 --> 01:01:02,000\n＜b＞a＜/b＞ ｛\\an8｝ --＞ & b\n"
    assert render([caption], "vtt").endswith("01:01:02.000\n&lt;b&gt;a&lt;/b&gt; {\\an8} --&gt; &amp; b\n")


def test_the_longest_video_goes_first_and_a_bad_file_last(tmp_path, monkeypatch):
    order = []

    def note(video, *_):
        order.append(video.stem)
        return True, ""

    monkeypatch.setattr("captions.cli.extract._extract", note)
    monkeypatch.setattr("captions.cli.extract.usable_cores", lambda: 1)
    (tmp_path / "bad.mp4").write_text("no video")
    draw_clip(tmp_path / "large.mp4", seconds=0.4, options={"crf": "1"})
    draw_clip(tmp_path / "long.mp4", seconds=1, size=(64, 64))
    main([*(str(tmp_path / f"{name}.mp4") for name in ("bad", "large", "long")), "--out", str(tmp_path)])
    assert order == ["long", "large", "bad"]


def test_no_result_overwrites_another():
    videos = map(Path, ["a.mp4", "b.mp4", "B.mov", "x/c.mp4", "y/c.mp4", "b.mp4.avi"])
    assert result_names(list(videos)) == ["a", "b.mp4", "B.mov", "c.mp4", "c.mp4.2", "b.mp4.2"]


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_stopping_the_command_leaves_no_reader_behind(tmp_path, clip, stop, status):
    os.mkfifo(tmp_path / "endless.mp4")
    command = [sys.executable, "manage.py", "extract", tmp_path / "endless.mp4", clip, "--out", tmp_path]
    process = subprocess.Popen(command, cwd=Path(__file__).parents[3], stdout=subprocess.PIPE)
    while process.poll() is None and not (tmp_path / "我的 clip.json").exists():
        time.sleep(0.05)
    process.send_signal(stop)
    # The readers share this pipe, so it closes only when all are gone.
    assert process.communicate(timeout=20)[0] == b""
    assert process.returncode == status


def test_a_reader_that_hangs_costs_only_its_own_video(tmp_path, clip, capsys, limit):
    limit(stall_seconds=2)
    os.mkfifo(tmp_path / "endless.mp4")  # Opening it waits for a writer that never comes.
    assert main([str(tmp_path / "endless.mp4"), clip, "--out", str(tmp_path / "out")]) == 1
    assert "endless.mp4: The reader hung" in capsys.readouterr().err
    assert [result.name for result in (tmp_path / "out").iterdir()] == ["我的 clip.json"]


def test_a_limit_that_is_no_number_is_named(tmp_path, capsys, limit):
    limit(seconds="12h")
    with pytest.raises(SystemExit):
        main(["clip.mp4", "--out", str(tmp_path)])
    assert "CAPTIONWATCH_MAX_SECONDS must be a whole number" in capsys.readouterr().err


def test_reading_imports_no_django(clip):
    program = f"import sys, captions, captions.cli.extract; captions.read({clip!r}); sys.exit('django' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True, cwd=Path(__file__).parents[3])
