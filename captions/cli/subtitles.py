"""Writes captions as a subtitle file."""

import html
from collections.abc import Iterable
from typing import Literal

from captions.caption import Caption


def _clock(seconds: float, point: str) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02}{point}{milliseconds % 1000:03}"


def render(captions: Iterable[Caption], format: Literal["srt", "vtt"]) -> str:
    """One cue for each line, and none for a QR code.

    No text is taken for markup: SRT has no escapes, so it gets full-width brackets.
    """
    lines = (caption for caption in captions if not caption.code)
    cues = ["WEBVTT\n"] if format == "vtt" else []
    point = "." if format == "vtt" else ","
    for number, caption in enumerate(sorted(lines, key=lambda c: (c.start, c.box.y)), 1):
        text = " ".join(caption.text.split())
        text = html.escape(text, quote=False) if format == "vtt" else text.translate(str.maketrans("<>{}", "＜＞｛｝"))
        cues.append(f"{number}\n{_clock(caption.start, point)} --> {_clock(caption.end, point)}\n{text}\n")
    return "\n".join(cues)
