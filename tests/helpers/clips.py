"""Draws the clips that the tests read."""

import math
import os
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import av
import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

CODECS = {".webm": "libvpx-vp9", ".avi": "mpeg4", ".gif": "gif", ".mpg": "mpeg2video", ".flv": "flv", ".wmv": "wmv2"}


@cache
def font(family, size):
    path = subprocess.run(["fc-match", "--format=%{file}", family], capture_output=True, text=True, check=True).stdout
    return ImageFont.truetype(path, size)


@dataclass
class Text:
    """A line centred `at` a point, by default near the bottom. `opacity` may be a function of time."""

    text: str
    start: float = 0
    end: float = 1e9
    at: tuple | None = None
    size: int = 32
    colour: tuple = (255, 255, 255)
    outline: tuple | None = (0, 0, 0)
    opacity: float | Callable = 1.0
    velocity: tuple = (0, 0)
    angle: float = 0
    mirrored: bool = False
    stacked: bool = False
    anchor: str = "centre"
    family: str = "Noto Sans CJK SC:bold"

    def sprite(self):
        text = "\n".join(self.text) if self.stacked else self.text
        stroke = max(1, self.size // 16) if self.outline else 0
        style = {"font": font(self.family, self.size), "stroke_width": stroke, "align": "center", "spacing": 0}
        _, _, right, bottom = ImageDraw.Draw(Image.new("L", (1, 1))).textbbox((4, 0), text, **style)
        sprite = Image.new("RGBA", (int(right) + 4, max(int(bottom) + 4, self.size * 3 // 2)), (*self.colour, 0))
        ImageDraw.Draw(sprite).text((4, 0), text, self.colour, stroke_fill=self.outline, **style)
        if self.mirrored:
            sprite = sprite.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
        return sprite.rotate(self.angle, Image.Resampling.BICUBIC, expand=True)


def in_steps(text, step, at=(320, 180), wave=0, **style):
    """Upright letters, each a `step` in x and y after the last, and up to `wave` pixels higher or lower."""
    places = [index - (len(text) - 1) / 2 for index in range(len(text))]
    points = [(at[0] + place * step[0], at[1] + place * step[1] + wave * math.sin(place)) for place in places]
    return [Text(letter, at=point, **style) for letter, point in zip(text, points, strict=True)]


def in_zigzag(text, step, jump, **style):
    """Upright letters, each `step` pixels to the right of the last. Every other one is `jump` pixels lower."""
    letters = in_steps(text, (step, 0), **style)
    for letter in letters[1::2]:
        letter.at = (letter.at[0], letter.at[1] + jump)
    return letters


def on_arc(text, degrees, at=(320, 100), spacing=1.08, **style):
    """Letters that turn with an arc whose middle is `at` a point. It is a bowl if `degrees` is negative."""
    letters = [Text(letter, **style) for letter in text]
    widths = [spacing * font(letter.family, letter.size).getlength(letter.text) for letter in letters]
    radius = sum(widths) / math.radians(degrees)
    for index, letter in enumerate(letters):
        angle = (sum(widths[:index]) + widths[index] / 2 - sum(widths) / 2) / radius
        letter.at = (at[0] + radius * math.sin(angle), at[1] + radius * (1 - math.cos(angle)))
        letter.angle = -math.degrees(angle)
    return letters


def footage(size, seed=1, grain=90, contrast=35, speed=20):
    """Drifting blotches of colour, as a function from time to an RGB frame. A fine grain makes them busy."""
    width, height = size
    coarse = np.random.default_rng(seed).normal(110, contrast, (height // grain + 3, 2 * width // grain + 3, 3))
    wide = cv2.resize(coarse, (2 * width, height), interpolation=cv2.INTER_CUBIC).clip(0, 255).astype(np.uint8)
    return lambda time: wide[:, int(time * speed) % width :][:, :width]


def flat(size, colour):
    return lambda time: np.full((size[1], size[0], 3), colour, np.uint8)


def draw_frames(texts, times, size=(640, 360), background=None):
    background = background or footage(size)
    sprites = [text.sprite() for text in texts]
    for time in times:
        frame = Image.fromarray(background(time))
        for text, sprite in zip(texts, sprites, strict=True):
            if text.start - 1e-6 <= time < text.end - 1e-6:
                x, y = text.at or (size[0] / 2, size[1] * 0.85)
                x += text.velocity[0] * (time - text.start) - (sprite.width / 2 if text.anchor == "centre" else 0)
                y += text.velocity[1] * (time - text.start) - sprite.height / 2
                opacity = text.opacity(time) if callable(text.opacity) else text.opacity
                alpha = Image.fromarray((np.asarray(sprite)[..., 3] * opacity).astype(np.uint8))
                frame.paste(sprite, (round(x), round(y)), alpha)
        yield np.asarray(frame)


def add_stream(container, size, codec="libx264", rate=25, pix_fmt="yuv420p", options=None):
    quick = {"libx264": {"preset": "veryfast"}, "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"}}
    stream = container.add_stream(codec, rate, options=quick.get(codec, {}) | (options or {}))
    stream.width, stream.height = size
    stream.pix_fmt = "rgb8" if codec == "gif" else pix_fmt
    if codec not in ("libx264", "libx265", "libsvtav1"):
        stream.bit_rate = 2_000_000
    return stream


def encode(container, stream, frames, times, rate=25):
    for pixels, time in zip(frames, times, strict=True):
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
        frame.pts, frame.time_base = round(time * rate), Fraction(1, rate)
        container.mux(stream.encode(frame))
    container.mux(stream.encode())
    # Under root, the AV1 encoder gives its caller real-time priority, with which one busy child starves all others.
    if hasattr(os, "sched_setscheduler") and os.sched_getscheduler(0) == os.SCHED_FIFO:
        os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))


def draw_clip(path, texts=(), seconds=3, size=(640, 360), background=None, rate=25, codec=None, **stream_options):
    """Write a clip in the container that the suffix names, and return its path."""
    times = [index / rate for index in range(round(seconds * rate))]
    codec = codec or CODECS.get(str(path)[str(path).rfind(".") :], "libx264")
    with av.open(str(path), "w") as container:
        stream = add_stream(container, size, codec, rate, **stream_options)
        encode(container, stream, draw_frames(list(texts), times, size, background), times, rate)
    return path
