"""Clips with known text, sampled once a second, and the two ways to have something report their lines."""

import json
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from benchmarks.papers.measures import FrameResult, Line
from captions.caption import Caption
from captions.geometry import Box
from captions.papers import finder
from captions.pipeline.reading import read
from captions.recognition.recogniser import Reader
from captions.video.decoding import Decoder
from captions.video.opening import open_video
from captions.video.pictures.picture import Image, Picture

Locator = Callable[[Image], list[Box]]


class Frame(NamedTuple):
    clip: Path
    picture: Picture
    truth: list[Line]

    @property
    def scale(self) -> float:
        """Pixels of the picture to one of those that the methods see."""
        return self.picture.box.height / len(finder.luma(self.picture))


@cache
def _frames(truth_file: Path) -> list[Frame]:
    clip = truth_file.with_name(truth_file.name.replace(".truth.json", ".mp4"))
    captions, frames = json.loads(truth_file.read_text("utf-8"))["captions"], list[Frame]()
    with open_video(clip) as container:
        for picture in Decoder(container).pictures():
            if picture.time >= len(frames) + 0.5:
                showing = (c for c in captions if c["start"] <= picture.time + 1e-3 < c["end"])
                frames.append(Frame(clip, picture, [Line(Box(*c["box"]), c["text"]) for c in showing]))
    return frames


def frames(folder: Path, *patterns: str) -> list[Frame]:
    return [f for pattern in patterns for path in sorted(folder.glob(f"{pattern}.truth.json")) for f in _frames(path)]


def frame_by_frame(frames: list[Frame], locate: Locator, reader: Reader | None = None) -> list[FrameResult]:
    """Each frame alone, as in the papers. With a reader, boxes in which it finds nothing legible are dropped."""
    results = []
    for frame in frames:
        lines = []
        for box in locate(finder.luma(frame.picture)):
            text = reader(finder.found(box, frame.scale).strip.crop(frame.picture)) if reader else None
            if not text or text.legible:
                lines.append(Line(Box(*(round(side * frame.scale) for side in box)), text.text if text else ""))
        results.append((frame.truth, lines))
    return results


@cache
def _captions(clip: Path, method: str) -> list[Caption]:
    return read(clip, method=method).captions


def whole_video(frames: list[Frame], method: str = "") -> list[FrameResult]:
    """What `extract` reports for the time of each frame."""
    return [
        (truth, [Line(c.box, c.text) for c in _captions(clip, method) if c.start <= picture.time < c.end])
        for clip, picture, truth in frames
    ]
