import pytest
from django.urls import reverse

from tests.helpers import making
from tests.helpers.desk import table


def test_the_queue_exports_what_its_filters_show(moderator):
    making.keyword_list("加微信", "spam")
    making.video("spam")
    making.decide(moderator, making.video("请加微信", name="视频.mp4"), "violation", note='a "b",\nc')
    [row] = table(moderator.get(reverse("export_queue"), {"state": "all", "term": "加微信"}))
    assert (row["File"], row["Captions"], row["Note"]) == ("视频.mp4", "0:01.0 请加微信", 'a "b",\nc')


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(1)", " =1", "\t=1", "＝1"])
def test_no_cell_runs_as_a_formula(moderator, text):
    making.video(text, name=text)
    [row] = table(moderator.get(reverse("export_search"), {"q": "1"}))
    assert row["Caption"] == row["File"] == f"'{text}"


@pytest.mark.parametrize(("format", "timing"), [("srt", "00:00:01,000 -->"), ("vtt", "00:01.000 -->")])
def test_captions_download_as_subtitles(moderator, format, timing):
    video = making.video("加微信", name='a/"视频".mp4')
    answer = moderator.get(reverse("subtitles", args=[video.uid, format]))
    assert timing in answer.text
    assert "加微信" in answer.text
    assert answer["Content-Disposition"] == f"attachment; filename*=utf-8''%22%E8%A7%86%E9%A2%91%22.{format}"
