"""Reads Korean lines in fonts that training never saw, beside Tesseract's `kor` on the same pictures.

Needs what training needs, and Debian's tesseract-ocr-kor. Run it as `python -m benchmarks.hangul`.
"""

import argparse
import shutil
import subprocess
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from importlib.util import find_spec
from random import Random

import cv2

from captions.models import LINE_HEIGHT
from captions.recognition.recogniser import recognise
from captions.training.data import sources
from captions.video.pictures.picture import Image


def tesseract(line: Image) -> str:
    command = ["tesseract", "-", "-", "-l", "kor", "--psm", "7"]
    picture = cv2.imencode(".png", line)[1].tobytes()
    return subprocess.run(command, input=picture, capture_output=True).stdout.decode()


def tally(want: str, got: str) -> Counter[str]:
    """Letters and digits read in the right order. Punctuation and case do not count."""
    a, b = ("".join(filter(str.isalnum, text.casefold())) for text in (want, got))
    right = sum(block.size for block in SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks())
    return Counter(right=right, letters=len(a), exact=a == b, lines=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, default=600)
    options = parser.parse_args()
    if not (find_spec("fontTools") and shutil.which("tesseract")):
        parser.error("this needs fonttools, Tesseract and training's sources: see docs/models.md")
    from captions.training.data import texts
    from captions.training.data.lines import crop, sprite

    sources.install()
    rng = Random(2)
    totals: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for _ in range(options.lines):
        text, font = texts.line(rng, "ko", held_out=True)
        line = crop(rng, sprite(rng, text, font), LINE_HEIGHT)
        for reader, got in (("Captionwatch", recognise(line).text), ("Tesseract", tesseract(line))):
            for group in (font.path.stem, "all"):
                totals[group, reader].update(tally(text, got))
    for (group, reader), total in sorted(totals.items()):
        letters, lines = total["right"] / total["letters"], total["exact"] / total["lines"]
        print(f"{group:36} {reader:13} {letters:6.1%} of letters {lines:6.1%} of {total['lines']} lines")


if __name__ == "__main__":
    main()
