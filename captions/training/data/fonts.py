"""Fonts by script, some of them kept out of training to measure on, and the fonts of emoji and icons."""

from functools import cache
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
from fontTools.ttLib import TTFont
from PIL import ImageDraw, ImageFont

from captions.training.data import sources
from captions.video.pictures.picture import Image

SIZE = 44  # Pixels to the em, a little over what the recogniser sees.
# Whole families: plain, serif, heavy, rounded and handwritten.
HELD_OUT = ("ibm-plex-sans-kr", "gowun-batang", "BMHANNA", "LexiGulim", "gamja-flower")
# Their glyphs are scribbles, ancient forms or worn away, and would teach wrong shapes.
ILLEGIBLE = ("UnPenheulim", "UnYetgul", "BMEuljirooraeorae", "10yearslater", "YetHangul", "Eco")
EMOJI_SIZE = 109  # Pixels to the em. The font holds bitmaps of this size only.
# Ranges of code points. They leave out the emoji that show letters or digits, which can spell a keyword.
EMOJI_RANGES = ((0x2600, 0x27BF), (0x1F300, 0x1F518), (0x1F525, 0x1F6C5), (0x1F90C, 0x1F9FF))


@cache
def _face(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size)


class Font:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.held_out = any(name in path.name for name in HELD_OUT)
        self.mapped = frozenset(map(chr, TTFont(path, fontNumber=0, lazy=True).getBestCmap() or ()))
        self._inked = {" ": True}

    def face(self, size: int = SIZE) -> ImageFont.FreeTypeFont:
        return _face(self.path, size)

    def draws(self, text: str) -> bool:
        # Many Korean fonts map every syllable, and leave the rare ones blank.
        for c in set(text) - self._inked.keys():
            self._inked[c] = c in self.mapped and self.face().getmask(c).getbbox() is not None
        return all(self._inked[c] for c in text)


@cache
def _all() -> list[Font]:
    return [Font(path) for path in sources.files("fonts") if not any(name in path.name for name in ILLEGIBLE)]


@cache
def fonts_for(letters: str, held_out: bool = False) -> list[Font]:
    """The fonts that can draw these letters."""
    return [font for font in _all() if font.held_out == held_out and font.draws(letters)]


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
            ImageDraw.Draw(canvas).text((0, 0), character, font=font.face(EMOJI_SIZE), embedded_color=True)
            pictures.append(cv2.cvtColor(np.asarray(canvas), cv2.COLOR_RGBA2BGRA))
    return pictures
