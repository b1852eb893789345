import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from captions.errors import RecipeError
from captions.pipeline.recipe import Recipe
from captions.recognition.ctc import Symbol
from captions.recognition.easy import BROKEN, in_reading_order
from captions.recognition.recogniser import Text
from tests.helpers import clips

ROOT = Path(__file__).parents[3]


def extract(clip, *options, **environment):
    command = [sys.executable, "-m", "moderation", "extract", clip, "--out", clip.parent, "--engine", "easyocr"]
    return subprocess.run([*command, *options], cwd=ROOT, env=os.environ | environment, capture_output=True, text=True)


def texts(clip):
    return [caption["text"] for caption in json.loads(clip.with_suffix(".json").read_text())["captions"]]


@pytest.fixture
def weights(tmp_path):
    """A folder of EasyOCR's with the English weights alone."""
    (tmp_path / "easyocr").mkdir()
    (tmp_path / "easyocr" / "model").symlink_to(Path(find_spec("easyocr_en_models").origin).with_name("models"))
    return {"EASYOCR_MODULE_PATH": str(tmp_path / "easyocr")}


@pytest.fixture
def clip(tmp_path):
    lines = [
        clips.Text("Join our online casino", 0, 1),
        clips.Text("加微信领取资料", 1, 2),
        clips.Text("사설 토토 추천", 2, 3),
    ]
    return clips.draw_clip(tmp_path / "clip.mp4", lines)


def test_without_the_extra_a_message_says_how_to_get_it(clip, tmp_path):
    (tmp_path / "easyocr.py").write_text("raise ModuleNotFoundError(\"No module named 'easyocr'\")")
    run = extract(clip, PYTHONPATH=str(tmp_path))
    assert run.returncode == 2
    assert "pip install easyocr" in run.stderr
    assert not clip.with_suffix(".json").exists()


def test_arabic_is_put_in_the_order_of_reading():
    seen = [Symbol(c, index / 20, 1) for index, c in enumerate("win 24 " + "ربح مال"[::-1])]
    symbols, backwards = in_reading_order(seen)
    assert (Text(symbols).text, backwards) == ("ربح مال win 24", True)
    assert [symbol.place for symbol in symbols] == [symbol.place for symbol in reversed(seen)]
    assert in_reading_order(seen[:6]) == (seen[:6], False)


@pytest.mark.full
@pytest.mark.parametrize("options", [[], ["--languages", "EN", "--method", "jung"]])
def test_it_reads_english_and_leaves_chinese_and_korean_to_the_default(clip, weights, options):
    run = extract(clip, *options, **weights)
    assert (run.returncode, run.stderr) == (0, "")
    assert texts(clip) == ["Join our online casino", "加微信领取资料", "사설 토토 추천"]


@pytest.mark.full
def test_the_english_comes_from_easyocr_itself(clip, weights, monkeypatch):
    import captions
    from captions.recognition import easy
    from captions.recognition.recogniser import recognise

    def garbled(crop):
        return Text([symbol._replace(text="x") for symbol in recognise(crop).symbols])

    monkeypatch.setenv(*weights.popitem())
    monkeypatch.setattr(easy, "recognise", garbled)
    first = captions.read(clip, engine="easyocr").captions[0]
    assert first.text == "Join our online casino"
    assert first.locate(16, 22).box.x > 360


@pytest.mark.full
def test_a_script_that_it_was_not_given_still_goes_to_a_person(tmp_path, weights):
    line = clips.Text("Ставки на спорт каждый день", family="DejaVu Sans:bold")
    clip = clips.draw_clip(tmp_path / "clip.mp4", [line], 1)
    assert " s cannot be read" in extract(clip, **weights).stderr


@pytest.mark.full
@pytest.mark.parametrize(
    ("languages", "message"),
    [("en,th", "easyocr.Reader(['en', 'th'], detector=False)"), ("thai", "no language 'thai'")],
)
def test_missing_weights_and_unknown_languages_are_named(clip, weights, languages, message):
    run = extract(clip, "--languages", languages, **weights)
    assert run.returncode == 2
    assert message in run.stderr


@pytest.mark.parametrize(
    ("language", "reason"),
    [("ta", "does not fit its Tamil weights"), ("SA", "no character file"), ("bgc", "no character file")],
)
def test_a_language_that_can_never_load_is_refused_without_advice_to_download(language, reason):
    with pytest.raises(RecipeError, match=reason) as refusal:
        Recipe(engine="easyocr", languages=(language,)).check()
    assert "Download" not in str(refusal.value)


@pytest.mark.full
def test_every_language_without_a_character_file_is_refused():
    import easyocr

    folder = Path(easyocr.__file__).with_name("character")
    missing = {code for code in easyocr.config.all_lang_list if not (folder / f"{code}_char.txt").exists()}
    assert missing == set(BROKEN) - {"ta"}


@pytest.mark.full
def test_weights_that_do_not_fit_are_named_as_the_cause(weights, monkeypatch):
    monkeypatch.setenv(*weights.popitem())
    program = (
        "import easyocr, runpy; easyocr.config.recognition_models['gen2']['english_g2']['characters'] += 'é'; "
        "runpy.run_module('captions.recognition.easy', run_name='__main__')"
    )
    [line] = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True).stdout.splitlines()
    assert b"size mismatch" in line
    assert b"Download" not in line
