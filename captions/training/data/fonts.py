"""Fonts by script, some of them kept out of training to measure on."""

from functools import cache
from pathlib import Path

from fontTools.ttLib import TTFont
from PIL import ImageFont

from captions.training.data import sources

SIZE = 44  # Pixels to the em, a little over what the recogniser sees.
# Whole families: plain, serif, heavy, rounded and handwritten.
HELD_OUT = ("ibm-plex-sans-kr", "gowun-batang", "BMHANNA", "LexiGulim", "gamja-flower")
# Their glyphs are scribbles, ancient forms or worn away, and would teach wrong shapes.
ILLEGIBLE = ("UnPenheulim", "UnYetgul", "BMEuljirooraeorae", "10yearslater", "YetHangul", "Eco")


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
def fonts_for(sample: str, held_out: bool = False) -> list[Font]:
    """The fonts that can draw this sample of a script."""
    return [font for font in _all() if font.held_out == held_out and font.draws(sample)]
