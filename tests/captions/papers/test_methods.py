import json
import subprocess
import sys
from pathlib import Path
from random import Random

import cv2
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

import captions
from benchmarks.papers import measures, rivals
from benchmarks.papers.measures import Line
from captions import models
from captions.cli import extract, stages
from captions.geometry import Box
from captions.papers import classifiers, huang, jung
from captions.papers.huang.homogeneity import homogeneity
from captions.papers.jung import components, directions
from captions.pipeline import parts
from captions.pipeline.recipe import METHODS
from captions.recognition.recogniser import recognise
from captions.training.targets import papers as training
from tests.helpers.clips import Text, draw_clip, draw_frames, flat, footage

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
each_method = pytest.mark.parametrize("method", METHODS)
LINES = [
    Text("加微信领取内部资料", 0.4, 1.6),
    Text("오늘 밤 사설 토토 추천", 0.4, 1.6, at=(320, 60), size=20, colour=(255, 225, 40)),
    Text("Join our online casino", 1.6, 2.8, at=(320, 180), size=48),
]


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return draw_clip(tmp_path_factory.mktemp("papers") / "lines.mp4", LINES)


def ink_box(line):
    (frame,) = draw_frames([line], [line.start], background=flat((640, 360), (128, 128, 128)))
    return Box(*cv2.boundingRect((np.abs(frame - 128.0).max(2) > 40).astype(np.uint8)))


@each_method
def test_a_method_reads_times_and_outlines_all_three_languages_with_no_neural_finder(clip, method, monkeypatch):
    monkeypatch.setattr(models, "DETECTOR", None)
    monkeypatch.setattr(models, "SCOUT", None)
    reading = captions.read(clip, method=method)
    found = {caption.text: caption for caption in reading.captions}
    assert reading.complete
    assert sorted(caption.text for caption in reading.captions) == sorted(line.text for line in LINES)
    for line in LINES:
        caption = found[line.text]
        assert (caption.start, caption.end) == pytest.approx((line.start, line.end), abs=0.05)
        assert measures.icdar([([Line(ink_box(line))], [Line(caption.box)])])[0] > 80


@each_method
def test_a_method_reads_dark_text_and_a_ticker(tmp_path, method):
    dark = {"colour": (20, 20, 20), "outline": None}
    texts = [
        Text("高价回收银行卡", at=(320, 60), **dark),
        Text("free bitcoin for new members today", at=(500, 300), velocity=(-160, 0), anchor="left", **dark),
    ]
    reading = captions.read(
        draw_clip(tmp_path / "a.mp4", texts, 4, background=flat((640, 360), (225, 215, 190))), method=method
    )
    assert sorted(caption.text for caption in reading.captions) == sorted(text.text for text in texts)


@each_method
def test_a_method_reports_a_script_that_cannot_be_read(tmp_path, method):
    path = draw_clip(tmp_path / "a.mp4", [Text("Ставки на спорт каждый день", family="DejaVu Sans:bold")], 1)
    assert len(captions.read(path, method=method).unread) == 1


@each_method
def test_a_method_reports_nothing_in_busy_footage(tmp_path, method):
    path = draw_clip(tmp_path / "a.mp4", seconds=1, background=footage((640, 360), grain=6, contrast=70))
    assert captions.read(path, method=method).captions == []


@each_method
@pytest.mark.parametrize("size", [(2, 2), (16, 400), (400, 6), (2560, 1440)])
def test_a_method_takes_a_picture_of_any_shape(tmp_path, method, size):
    cv2.imwrite(tmp_path / "a.png", np.random.default_rng(1).integers(0, 2, size[::-1], np.uint8) * 255)
    assert captions.read(tmp_path / "a.png", method=method).width == size[0]


@pytest.mark.parametrize(("method", "binarised"), [("song", True), ("huang", False), ("jung", True)])
def test_the_recogniser_gets_the_line_as_the_paper_hands_it_over(tmp_path, monkeypatch, method, binarised):
    crops = []
    monkeypatch.setattr(parts, "recognise", lambda crop: crops.append(crop) or recognise(crop))
    cv2.imwrite(tmp_path / "a.png", next(draw_frames(LINES[:1], [1])))
    assert captions.read(tmp_path / "a.png", method=method).captions
    assert (np.unique(crops[0]).tolist() == [0, 255]) == binarised


def test_a_large_frame_gives_boxes_in_its_own_pixels(tmp_path):
    (frame,) = draw_frames([Text("wire transfer only", at=(1400, 900), size=60)], [0], (1920, 1080))
    cv2.imwrite(tmp_path / "a.png", frame)
    (caption,) = captions.read(tmp_path / "a.png", method="song").captions
    assert caption.text == "wire transfer only"
    assert caption.box.x + caption.box.width / 2 == pytest.approx(1400, abs=6)


def test_extract_takes_a_method(clip, tmp_path):
    assert extract.main([str(clip), "--out", str(tmp_path), "--method", "jung"]) == 0
    written = json.loads((tmp_path / "lines.json").read_text())["captions"]
    assert [c["box"] for c in written] == [list(c.box) for c in captions.read(clip, method="jung").captions]


def test_an_unknown_method_is_named(clip):
    with pytest.raises(captions.RecipeError, match="no method named 'otsu'"):
        captions.read(clip, method="otsu")


def test_stages_draws_six_pictures_for_each_method(clip, tmp_path):
    assert stages.main([str(clip), "--at", "1", "--out", str(tmp_path)]) == 0
    drawn = [cv2.imread(path) for method in METHODS for path in tmp_path.glob(f"{method}-*.png")]
    assert len(drawn) == 18
    assert LINES[0].text in [caption.text for caption in captions.read(tmp_path / "song-6-binarised.png").captions]
    assert all(image.shape == (360, 640, 3) and image.std() > 5 for image in drawn)
    assert cv2.imread(tmp_path / "overview.png").shape[1] > 3 * stages.PANEL_WIDTH


def test_stages_takes_a_frame_without_text_and_names_a_bad_file(clip, tmp_path, capsys):
    assert stages.main([str(clip), "--out", str(tmp_path)]) == 0
    (tmp_path / "bad.mp4").write_text("no video")
    assert stages.main([str(tmp_path / "bad.mp4"), "--out", str(tmp_path)]) == 1
    assert "bad.mp4: The file is not a video" in capsys.readouterr().err


def test_the_arrays_score_as_scikit_learn_does():
    points = np.random.default_rng(1).random((200, 5))
    classes = points.sum(1) > 2.5
    svc = SVC(C=50, gamma=1).fit(points, classes)
    svm = classifiers.Svm(1, 3, 2, svc.support_vectors_, svc.dual_coef_[0], svc.intercept_)
    assert svm.scores(3 + 2 * points) == pytest.approx(svc.decision_function(points))
    mlp = MLPClassifier((4,), random_state=1).fit(points, classes)
    network = classifiers.Network(3, 2, mlp.coefs_[0], mlp.intercepts_[0], mlp.coefs_[1][:, 0], mlp.intercepts_[1])
    assert 1 / (1 + np.exp(-network.scores(3 + 2 * points))) == pytest.approx(mlp.predict_proba(points)[:, 1])


def test_training_makes_classifiers_that_find_a_line_that_they_have_not_seen():
    def scene(seed, line):
        (rgb,) = draw_frames([line], [line.start], background=footage((640, 360), seed, grain=5, contrast=110))
        return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), [ink_box(line)]

    scenes = [
        scene(seed, Text("字幕 자막 caption 123", at=(320, 50 + 31 * seed), size=24 + 2 * seed)) for seed in range(8)
    ]
    svm, network = training.fit_svm(Random(1), scenes), training.fit_network(Random(1), scenes)
    grey, boxes = scene(9, LINES[0])
    is_text = training.block_cover(grey, boxes) >= training.TEXT_COVER
    assert measures.blocks(is_text, huang.attributes(homogeneity(huang.scaled(grey)), svm))[0] > 80
    doubled = jung.scaled(grey)
    found = components.candidates(directions.edges(doubled))
    in_line = np.bincount(found.label, found.y >= 2 * boxes[0].y) > 0
    # A network that accepts everything, or guesses, scores 0.5.
    assert roc_auc_score(in_line, network.scores(components.features(found, doubled))) > 0.7


def test_the_papers_measures():
    truth = [Line(Box(0, 0, 100, 10), "Fixed match!"), Line(Box(0, 50, 100, 10), "加微信")]
    found = [Line(Box(0, 0, 100, 12), "fixed mateh"), Line(Box(0, 50, 80, 10), "加微"), Line(Box(0, 90, 9, 9), "4")]
    assert measures.located([(truth, found)]) == pytest.approx((50, 200 / 3))
    assert measures.characters([(truth, found)]) == pytest.approx((1100 / 13, 1100 / 13))
    p, r = (1000 / 12 + 80) / 3, (1000 / 12 + 80) / 2
    assert measures.icdar([(truth, found)]) == pytest.approx((p, r, 1 / (0.5 / p + 0.5 / r)))
    is_text, called = np.array([[1, 1, 0, 0, 0, 0], [1, 0, 0, 0, 0, 1]], bool)
    assert measures.blocks(is_text, called) == pytest.approx((60, 50, 75))


def test_the_benchmark_names_what_a_plain_install_lacks(tmp_path):
    program = "import sys; sys.modules['fontTools'] = None; from benchmarks.papers.__main__ import main; main()"
    run = subprocess.run([sys.executable, "-c", program, tmp_path], cwd=Path(__file__).parents[3], capture_output=True)
    assert (run.returncode, b"need fonttools" in run.stderr) == (2, True)


def test_the_rivals():
    grey = np.repeat([[10, 10, 10, 100, 200, 200, 200]], 7, axis=0).astype(np.uint8)
    line = cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR)
    # Between the classes, the variance is 6,873 if 100 is dark, and 6,667 if it is light.
    assert rivals.otsu(line, Box.of(grey))[0][0][3].tolist() == [False] * 4 + [True] * 3
    (light,), (dark,) = rivals.niblack(line, Box(0, 0, 7, 3))
    # In threes, the middle columns have m = 40, 103 and 167, and s = 42, 78 and 47.
    assert (light[3, 2:5].tolist(), dark[3, 2:5].tolist()) == ([False, False, True], [True, False, False])
    assert rivals.roberts(grey)[3, 2:6] == pytest.approx([1, 0.1, 0, 1], abs=1e-6)
    assert rivals.wavelet(grey)[3, 2:6] == pytest.approx([1, 0.1, 0, 1], abs=1e-6)
