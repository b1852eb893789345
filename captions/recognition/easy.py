"""EasyOCR as a second recogniser, for languages that the default lacks.

The default reads each line first. If it is unsure, or the letters belong to a chosen language, that language's model
reads the line too, and the better text is kept. Run as a module, this only checks that the languages load.
"""

import re
import string
import sys
import unicodedata
import warnings
from dataclasses import replace
from functools import cache
from typing import Any

import cv2
import numpy as np

from captions.errors import RecipeError
from captions.process.isolation import pulse
from captions.recognition.ctc import LIKELY, SURE, Symbol, decode_ctc
from captions.recognition.recogniser import MAX_WIDTH, Reader, Text, recognise
from captions.video.pictures.picture import Image, resized, with_contrast

LINE_HEIGHT = 64  # Pixels of a line as its models take it.
# EasyOCR 1.7.2 lists these languages, but cannot load them even with their weights.
BROKEN = {
    "ta": "its list of characters does not fit its Tamil weights",
    **dict.fromkeys(("sa", "bgc", "mni"), "its package has no character file for that language"),
}


@cache
def _load(language: str) -> Any:
    """One reader for each language, since few of them can share one. Each reads English beside it."""
    if language in BROKEN:
        raise RecipeError(f"EasyOCR cannot read {language!r}: {BROKEN[language]}. Remove it from the languages.")
    try:
        import easyocr
        import torch
    except ImportError as error:
        raise RecipeError(
            f"EasyOCR cannot be loaded ({error}). Install it with: {sys.executable} -m pip install easyocr"
        ) from error
    if language not in easyocr.config.all_lang_list:
        known = ", ".join(sorted(set(easyocr.config.all_lang_list) - set(BROKEN)))
        raise RecipeError(f"EasyOCR has no language {language!r}. It has: {known}.")
    torch.set_num_threads(1)  # The other cores read other videos.
    languages = sorted({language, "en"})
    try:
        with warnings.catch_warnings(action="ignore"):  # PyTorch's notices of what it will remove.
            engine = easyocr.Reader(languages, detector=False, download_enabled=False, verbose=False)
    except Exception as error:
        problem = f"EasyOCR cannot load {language!r} ({' '.join(str(error).split())})."
        if "downloads disabled" in str(error):  # The weights are missing or damaged.
            fetch = f"import easyocr; easyocr.Reader({languages}, detector=False)"
            problem += f' Download its weights with: {sys.executable} -c "{fetch}"'
        raise RecipeError(problem) from error
    engine.recognizer.eval()
    pulse()
    return engine


@cache
def _letters(language: str) -> frozenset[str]:
    return frozenset(_load(language).getChar(f"{language}_char.txt"))


@cache
def _alphabet(language: str) -> tuple[list[str], Image]:
    """A model's characters after CTC's blank, and which of them this language may use."""
    engine = _load(language)
    allowed = {"", " ", *engine.lang_char}
    alphabet = ["", *engine.character]
    return alphabet, np.array([character in allowed for character in alphabet], np.float32)


def in_reading_order(symbols: list[Symbol]) -> tuple[list[Symbol], bool]:
    """The models read from the left. Arabic is read from the right, except for the numbers and Latin words in it."""
    # By Unicode's bidirectional classes: R runs from the right, L from the left, and others follow their neighbours.
    classes = (unicodedata.bidirectional(symbol.text) for symbol in symbols)
    directions = "".join({"AL": "R", "EN": "L", "AN": "L"}.get(name, name)[0] for name in classes)
    if "R" not in directions:
        return symbols, False
    runs = [symbols[run.start() : run.end()] for run in re.finditer("L(?:[^R]*L)?|.", directions)]
    ordered = [symbol for run in reversed(runs) for symbol in run]
    # A line's places must fall or rise throughout.
    return [symbol._replace(place=at.place) for symbol, at in zip(ordered, reversed(symbols), strict=True)], True


def _is_stray(symbol: Symbol) -> bool:
    return symbol.text == " " or (symbol.text in string.punctuation and symbol.confidence < SURE)


def _read(crop: Image, language: str) -> Text:
    import torch

    engine, (alphabet, allowed) = _load(language), _alphabet(language)
    width = min(max(LINE_HEIGHT // 2, round(crop.shape[1] * LINE_HEIGHT / len(crop))), MAX_WIDTH)
    grey = resized(cv2.cvtColor(with_contrast(crop), cv2.COLOR_BGR2GRAY), width, LINE_HEIGHT)
    with torch.inference_mode():
        line = torch.from_numpy(grey * np.float32(2 / 255) - 1)[None, None].to(engine.device)
        probabilities = engine.recognizer(line, None)[0].softmax(1).cpu().numpy() * allowed
    symbols = decode_ctc(probabilities, alphabet)
    for end in (0, -1):  # It takes the footage beside a line for a tilde or a quotation mark.
        while symbols and _is_stray(symbols[end]):
            del symbols[end]
    symbols, backwards = in_reading_order(symbols)
    return Text(symbols, backwards=backwards)


def reader(languages: tuple[str, ...]) -> Reader:
    """Reads the lines that are, or may be, in these languages. The default keeps the others, so that none is lost."""
    alphabets = {language: _letters(language) for language in map(str.lower, languages or ["en"])}

    def read(crop: Image) -> Text:
        default = recognise(crop)
        if default.hopeless or default.backwards:
            return default
        seen = {symbol.text for symbol in default.symbols if symbol.text.isalpha()}
        unsure = default.unknown_script > LIKELY or not default.legible
        # Latin letters may be Cyrillic ones that look the same, unless the default is sure of them.
        unsure |= default.doubtful and default.text.isascii()
        best = default
        readings = {language: _read(crop, language) for language, own in alphabets.items() if unsure or seen <= own}
        for language, text in readings.items():
            native = any(c.isalpha() and not c.isascii() for c in text.text)
            if default.unknown_script > LIKELY:
                # Any model makes some letters of a script that it does not know. Those still go to a person.
                text = replace(text, unknown_script=0 if native and text.confidence > SURE else default.unknown_script)
            text = replace(text, no_text=default.no_text)
            chosen = (default.legible and seen <= alphabets[language]) or (native and default.unknown_script > LIKELY)
            if text.legible and (text.score > best.score or (chosen and best is default)):
                best = text
        return best

    return read


if __name__ == "__main__":
    try:
        reader(tuple(sys.argv[1:]))
    except RecipeError as problem:
        print(problem)
        sys.exit(1)
