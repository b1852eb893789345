from captions import read
from captions.detection.scouting import scouted
from tests.helpers.clips import Text, draw_clip


def test_a_character_that_the_detector_leaves_off_a_line_is_read(tmp_path, monkeypatch):
    detect = scouted.detect

    def without_the_last_character(*arguments):
        return [
            strip.part(-strip.length / 2, strip.length / 2 - 42) for strip in detect(*arguments) if strip.length > 200
        ]

    monkeypatch.setattr(scouted, "detect", without_the_last_character)
    reading = read(draw_clip(tmp_path / "clip.mp4", [Text("欢迎大家来到赌场")], seconds=0.4))
    assert [caption.text for caption in reading.captions] == ["欢迎大家来到赌场"]


def test_small_print_right_above_a_large_line_is_read(tmp_path):
    large = Text("扫码进群领取现金红包", 0.4, at=(360, 360), size=56)
    small = Text("名额有限先到先得", 0.4, at=(150, 322), size=12)
    reading = read(draw_clip(tmp_path / "clip.mp4", [large, small], seconds=1, size=(720, 720), rate=10))
    assert [caption.text for caption in reading.captions] == [small.text, large.text]
