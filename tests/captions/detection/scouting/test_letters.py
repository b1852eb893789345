import cv2
import numpy as np
import pytest

from captions import Box, read
from tests.helpers.clips import Text, draw_clip, draw_frames, flat


@pytest.mark.parametrize("size", [16, 40])
@pytest.mark.parametrize("text", ["扫码进群领取现金红包", "Double your money", "지금 가입하면 보너스"])
def test_a_captions_box_fits_its_letters(tmp_path, text, size):
    line = Text(text, size=size)
    [frame] = draw_frames([line], [0], background=flat((640, 360), (128, 128, 128)))
    letters = Box(*cv2.boundingRect((np.abs(frame - 128.0).max(2) > 40).astype(np.uint8)))
    [caption] = read(draw_clip(tmp_path / "clip.mp4", [line], seconds=0.4, rate=10)).captions
    assert caption.box.overlap(letters) > 0.82
