"""The `stages` command: draws each stage of the papers' methods for one frame, as their figures do."""

import argparse
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from captions.errors import VideoError
from captions.geometry import Box
from captions.papers import binary, classifiers, finder, huang, jung, song
from captions.papers.huang import homogeneity
from captions.papers.jung import components, directions
from captions.papers.projection import fused, lines, regions, stretched
from captions.pipeline.recipe import METHODS
from captions.process.isolation import isolated
from captions.recognition.recogniser import recognise
from captions.video.pictures.picture import Image, Picture, resized
from captions.video.seeking import frame_at

Stages = Iterator[tuple[str, Image]]
PANEL_WIDTH = 480  # Pixels of each stage in the overview.
GREEN, RED = (0, 220, 0), (0, 0, 255)


def _shown(image: Image) -> Image:
    """Any map as BGR bytes."""
    levels = image if image.dtype == np.uint8 else (image * 255).astype(np.uint8)
    return levels if levels.ndim == 3 else cv2.cvtColor(levels, cv2.COLOR_GRAY2BGR)


def _boxed(grey: Image, boxes: list[Box], colour: tuple[int, int, int] = GREEN) -> Image:
    picture = _shown(grey).copy()
    for box in boxes:
        cv2.rectangle(picture, box[:2], (box.right, box.bottom), colour, 1 + grey.shape[1] // 640)
    return picture


def _crops(picture: Picture, boxes: list[Box]) -> list[Image]:
    scale = picture.box.height / len(finder.luma(picture))
    return [finder.found(box, scale).strip.crop(picture) for box in boxes]


def _in_place(picture: Picture, boxes: list[Box], draw: Callable[[Image], Image]) -> Image:
    """What `draw` makes of each line's crop, laid where the line is."""
    sheet = _shown(np.full_like(finder.luma(picture), 128))
    for box, crop in zip(boxes, _crops(picture, boxes), strict=True):
        whole = finder.found(box).strip.box
        seen = whole.intersection(Box.of(sheet))
        sheet[seen.slices] = resized(_shown(draw(crop)), *whole[2:])[seen.moved(-whole.x, -whole.y).slices]
    return sheet


def _clusters(crop: Image) -> Image:
    labels, centres = song.segmented(*binary.enlarged(crop))
    ranks = centres[:, 0].argsort().argsort()  # Of each cluster's brightness.
    return (ranks / max(1, len(centres) - 1))[labels]


def _song(picture: Picture) -> Stages:
    grey = finder.luma(picture)
    yield "edges", song.edge_points(song.pyramid(grey)[1])
    yield "marking map", (marks := song.marks(grey))
    yield "located", _boxed(grey, regions(stretched(marks, grey.shape)))
    yield "refined", _boxed(grey, boxes := lines(grey, marks))
    yield "clusters", _in_place(picture, boxes, _clusters)
    yield "binarised", _in_place(picture, boxes, lambda crop: ~next(binary.guesses(crop, song.binarised)))


def _huang(picture: Picture) -> Stages:
    grey = finder.luma(picture)
    yield "fuzzified", homogeneity.fuzzified(huang.scaled(grey))
    yield "homogeneity", homogeneity.homogeneity(huang.scaled(grey))
    maps = [huang.attributes(homogeneity.homogeneity(huang.scaled(grey, s)), classifiers.svm()) for s in huang.SCALES]
    yield "text windows", fused(maps)
    yield "grown", fused([huang.grown(text) for text in maps])
    yield "regularised", fused([huang.regularised(huang.grown(text)) for text in maps])
    boxes = lines(grey, huang.marks(grey))
    vetoed = [box for box, crop in zip(boxes, _crops(picture, boxes), strict=True) if not recognise(crop).legible]
    yield "lines and vetoes", _boxed(_boxed(grey, boxes), vetoed, RED)


def _jung(picture: Picture) -> Stages:
    frame = finder.luma(picture)
    grey = jung.scaled(frame)
    bits = directions.edges(grey)
    yield "all edges", bits > 0
    parts = components.candidates(bits)
    colours = np.random.default_rng(0).integers(70, 256, (parts.total + 1, 3), np.uint8)
    colours[0] = 0
    yield "paired components", colours[parts.image(parts.label + 1)]
    hues = cv2.applyColorMap(np.arange(0, 256, 32, dtype=np.uint8), cv2.COLORMAP_HSV).reshape(8, 3)
    refined = np.unpackbits(directions.refined(parts.image(parts.bits))[..., None], axis=2, bitorder="little")
    yield "refined directions", hues[refined.argmax(2)] * refined.max(2, keepdims=True)
    kept = jung.captions(parts, grey)
    yield "kept by the network", kept.image(kept.bits) > 0
    yield "projected", _boxed(frame, boxes := lines(frame, jung.marks(frame)))
    yield "binarised", _in_place(picture, boxes, lambda crop: ~next(binary.guesses(crop, jung.binarised)))


STAGES = {"song": _song, "huang": _huang, "jung": _jung}


def _panel(title: str, image: Image) -> Image:
    small = resized(image, PANEL_WIDTH, max(1, PANEL_WIDTH * len(image) // image.shape[1]))
    panel = np.pad(small, ((30, 4), (4, 4), (0, 0)), constant_values=255)
    return cv2.putText(panel, title, (4, 22), cv2.FONT_HERSHEY_SIMPLEX, 0.65, (0, 0, 0), 1, cv2.LINE_AA)


def draw(video: Path, time: float, methods: list[str]) -> dict[str, bytes]:
    """A PNG of each stage by its file name, and an overview with a column for each method."""
    bgr = frame_at(video, time)
    yuv = cv2.cvtColor(cv2.convertScaleAbs(bgr, alpha=219 / 255, beta=16), cv2.COLOR_BGR2YCrCb)
    picture = Picture([yuv[..., 0].copy(), yuv[::2, ::2, 2].copy(), yuv[::2, ::2, 1].copy()], time, 0)
    size, pictures, columns = finder.luma(picture).shape[::-1], {"frame": bgr}, []
    for method in methods:
        panels = []
        for number, (name, image) in enumerate(STAGES[method](picture), 1):
            image = cv2.resize(_shown(image), size, interpolation=cv2.INTER_NEAREST)
            pictures[f"{method}-{number}-{name.replace(' ', '-')}"] = image
            panels.append(_panel(f"{method} {number}: {name}", image))
        columns.append(np.vstack(panels))
    pictures["overview"] = np.hstack(columns)
    return {f"{name}.png": cv2.imencode(".png", image)[1].tobytes() for name, image in pictures.items()}


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser("captionwatch stages", description="Draw each stage of the papers' methods.")
    parser.add_argument("video", type=Path, metavar="VIDEO", help="a video or a picture")
    parser.add_argument("--at", type=float, default=0, metavar="SECONDS", help="the frame's time (default: 0)")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="the folder for the pictures")
    parser.add_argument("--method", choices=METHODS, help="default: all")
    options = parser.parse_args(argv)
    if not 0 <= options.at < float("inf"):
        parser.error("--at must be a number of seconds from 0 up")
    try:
        pictures = isolated(draw, options.video, options.at, [options.method] if options.method else METHODS)
        options.out.mkdir(parents=True, exist_ok=True)
        for name, png in pictures.items():
            (options.out / name).write_bytes(png)
            print(options.out / name)
    except (VideoError, OSError) as error:
        print(f"{options.video}: {error}", file=sys.stderr)
        return 1
    return 0
