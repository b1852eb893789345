"""Emoji and icons, which stand among letters and must not be read as any."""

from functools import cache

import cv2
import numpy as np
import PIL.Image
import PIL.ImageDraw

from captions.training.data import sources
from captions.training.data.fonts import Font
from captions.video.pictures.picture import Image

EMOJI_SIZE = 109  # Pixels to the em. The font holds bitmaps of this size only.
# Ranges of code points. They leave out the emoji that show letters or digits, which can spell a keyword.
EMOJI_RANGES = ((0x2600, 0x27BF), (0x1F300, 0x1F518), (0x1F525, 0x1F6C5), (0x1F90C, 0x1F9FF))


def is_icon(character: str) -> bool:
    """Icons have the code points for private use."""
    return "\ue000" <= character <= "\uf8ff"


@cache
def icon_font() -> Font:
    return Font(sources.ICON_FONT)


@cache
def icons() -> list[str]:
    return sorted(filter(is_icon, icon_font().mapped))


@cache
def emoji() -> list[Image]:
    """Each as a BGRA picture."""
    font, pictures = Font(sources.EMOJI_FONT), []
    for character in sorted(font.mapped):
        if any(first <= ord(character) <= last for first, last in EMOJI_RANGES):
            canvas = PIL.Image.new("RGBA", (136, 128))
            PIL.ImageDraw.Draw(canvas).text((0, 0), character, font=font.face(EMOJI_SIZE), embedded_color=True)
            pictures.append(cv2.cvtColor(np.asarray(canvas), cv2.COLOR_RGBA2BGRA))
    return pictures
