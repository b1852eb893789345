"""Each paper's own metric, in per cent."""

import unicodedata
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

from captions.geometry import Box
from captions.video.pictures.picture import Image


class Line(NamedTuple):
    box: Box
    text: str = ""


FrameResult = tuple[list[Line], list[Line]]  # The true lines of one frame, and those reported for it.


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else 0


def _harmonic(a: float, b: float) -> float:
    return 2 * a * b / (a + b) if a + b else 0


def located(results: list[FrameResult]) -> tuple[float, float]:
    """Song's (9) and (10): true boxes found, and boxes that are false.

    A box is right if it shares over 75% of its own area and over 90% of a true box's with that box.
    """

    def right(found: Box, true: Box) -> bool:
        return found.intersection(true).area > max(0.75 * found.area, 0.9 * true.area)

    hits = [any(right(f.box, t.box) for f in found) for truth, found in results for t in truth]
    false = [not any(right(f.box, t.box) for t in truth) for truth, found in results for f in found]
    return _percent(sum(hits), len(hits)), _percent(sum(false), len(false))


def _letters(lines: Iterable[Line]) -> str:
    text = "".join(line.text for line in sorted(lines))
    return "".join(c for c in unicodedata.normalize("NFKC", text).casefold() if c.isalnum())


def characters(results: list[FrameResult]) -> tuple[float, float]:
    """Song's (11) and (12): right letters and digits among the true ones, and among those read."""
    right = true = read = 0
    for truth, found in results:
        true, read = true + len(_letters(truth)), read + len(_letters(found))
        owners = [max(truth, key=lambda t: t.box.intersection(f.box).area, default=None) for f in found]
        for line in truth:
            own = (
                f for f, owner in zip(found, owners, strict=True) if owner is line and line.box.intersection(f.box).area
            )
            blocks = SequenceMatcher(None, _letters([line]), _letters(own), autojunk=False).get_matching_blocks()
            right += sum(block.size for block in blocks)
    return _percent(right, true), _percent(right, read)


def blocks(is_text: Image, called_text: Image) -> tuple[float, float, float]:
    """Huang's (10): F = 2 ct cb / (ct + cb), with the shares ct of text blocks and cb of others that are right."""
    ct = _percent((is_text & called_text).sum(), is_text.sum())
    cb = _percent((~is_text & ~called_text).sum(), (~is_text).sum())
    return _harmonic(ct, cb), ct, cb


def icdar(results: list[FrameResult]) -> tuple[float, float, float]:
    """ICDAR 2003's p′, r′ and Huang's (11). Each box counts by how well it matches the best on the other side."""

    def best(line: Line, others: list[Line]) -> float:
        return max((line.box.overlap(o.box) for o in others), default=0)

    precisions = [best(line, truth) for truth, found in results for line in found]
    recalls = [best(line, found) for truth, found in results for line in truth]
    p, r = (_percent(sum(matches), len(matches)) for matches in (precisions, recalls))
    return p, r, _harmonic(p, r)
