"""Reads a file's subtitle tracks, which a player can lay over the picture."""

from collections.abc import Iterator

import av
import numpy as np
import pysubs2
from av.container import InputContainer
from av.subtitles.subtitle import AssSubtitle, BitmapSubtitle

from captions.caption import Caption, Character, Reading
from captions.geometry import Box
from captions.pipeline.parts import tracker_for
from captions.pipeline.recipe import Recipe
from captions.tracking.assembling import assemble
from captions.video.opening import packets
from captions.video.picture import Picture

USUAL_DURATION = 5.0  # Seconds for which a subtitle that states no duration shows, unless another follows sooner.


def _caption(text: str, start: float, end: float, row: int, frame: Box) -> Caption:
    """The player chooses the place, so the box is the usual one: centred, `row` lines above the bottom."""
    height = max(1, frame.height // 16)
    width = max(1, min(height * 2 // 3, frame.width // len(text)))
    x, y = (frame.width - width * len(text)) // 2, max(0, frame.height - (row + 2) * height)
    time = round((start + end) / 2, 3)
    characters = tuple(Character(c, Box(x + i * width, y, width, height), time, 1.0) for i, c in enumerate(text))
    box = Box(x, y, width * len(text), height)
    return Caption(text, round(start, 3), round(end, 3), box, 1.0, characters, subtitle=True)


def _lines(subtitle: AssSubtitle | BitmapSubtitle, reading: Reading) -> list[str]:
    if isinstance(subtitle, AssSubtitle):
        # FFmpeg gives every kind of text subtitle as an ASS event, whose ninth field is the text.
        event = pysubs2.SSAEvent(text=subtitle.ass.decode(errors="replace").split(",", 8)[-1])
        return [line for line in map(str.strip, event.plaintext.splitlines()) if line]
    # PyAV withholds the palette, so the colours are told apart by their order alone.
    indices = np.frombuffer(subtitle.planes[0], np.uint8).reshape(subtitle.height, subtitle.width)  # type: ignore[call-overload]
    colours = np.unique(indices)
    levels = np.linspace(235, 16, len(colours))  # From white to black, in video range.
    luma = np.pad(np.interp(indices, colours, levels).astype(np.uint8), 16, "edge")
    grey = np.full_like(luma[::2, ::2], 128)
    tracks = tracker_for(Recipe(thorough=True)).tracks([Picture([luma, grey, grey], 0, 1)])
    found = [line for line in assemble(tracks, 0) if isinstance(line, Caption)]
    if not found and len(colours) > 1:
        reading.reason = reading.reason or "A picture in a subtitle track could not be read."
    return [caption.text for caption in sorted(found, key=lambda caption: caption.box.y)]


def _cues(container: InputContainer, reading: Reading) -> Iterator[tuple[float, float, list[str]]]:
    """The first and last timestamp of each subtitle, and its lines."""
    open_ended: dict[int, tuple[float, list[str]]] = {}
    for packet in packets(container, container.streams.subtitles):
        # The last packet of each track is empty and has no time.
        stamp = float(packet.pts * packet.time_base) if packet.pts is not None else np.inf
        if packet.stream.index in open_ended:
            start, lines = open_ended.pop(packet.stream.index)
            yield start, min(stamp, start + USUAL_DURATION), lines
        try:
            lines = [line for subtitle in packet.decode() for line in _lines(subtitle, reading)] if packet.size else []
        except (av.FFmpegError, ValueError):
            reading.reason = reading.reason or "A subtitle track is damaged or of an unknown kind."
            continue
        stamp = stamp if packet.pts is not None else 0
        if packet.duration:
            yield stamp, stamp + float(packet.duration * packet.time_base), lines
        elif lines:
            open_ended[packet.stream.index] = (stamp, lines)


def read_tracks(container: InputContainer, origin: float, reading: Reading) -> None:
    """Add every subtitle to the reading. `origin` is the timestamp of the first frame."""
    frame = Box(0, 0, reading.width, reading.height)
    try:
        for start, end, lines in _cues(container, reading):
            times = (max(0, start - origin), max(0, end - origin))
            reading.captions += [_caption(line, *times, row, frame) for row, line in enumerate(lines[::-1])]
    except av.FFmpegError:
        reading.reason = reading.reason or "The file is damaged or cut short within a subtitle track."
