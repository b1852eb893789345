"""Reads a file's subtitle tracks and closed captions, which a player can lay over the picture."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.subtitles.subtitle import AssSubtitle, BitmapSubtitle

from captions.caption import Caption, Character, Reading
from captions.geometry import Box
from captions.pipeline.parts import tracker_for
from captions.pipeline.recipe import Recipe
from captions.tracking.assembly.assembling import assemble
from captions.video.closed_captions import ClosedCaptions, Cue
from captions.video.opening import packets
from captions.video.pictures.picture import Picture

USUAL_DURATION = 5.0  # Seconds for which a subtitle that states no duration shows, unless another follows sooner.
ROWS = 16  # Lines of a subtitle that would fill the height of the frame, in a usual player.
UNKNOWN_TRACK = "A subtitle track is damaged or of an unknown kind."
# In ASS, players show nothing that is in braces. In other formats they do, and only FFmpeg's own tags are left out.
ASS_TAG = re.compile(r"(?<!\\)\{[^}]*\}")
CONVERTED_TAG = re.compile(r"(?<!\\)\{(?:\\[^{}]*)?\}")
ASS_ESCAPES = {r"\N": "\n", r"\n": "\n", r"\h": " ", r"\{": "{", r"\}": "}"}


def _caption(text: str, start: float, end: float, row: int, frame: Box, stream: int) -> Caption:
    """The player chooses the place, so the box is the usual one: centred, `row` lines above the bottom."""
    height = max(1, frame.height // ROWS)
    width = max(1, min(height * 2 // 3, frame.width // len(text)))
    x, y = (frame.width - width * len(text)) // 2, max(0, frame.height - (row + 2) * height)
    time = round((start + end) / 2, 3)
    characters = tuple(Character(c, Box(x + i * width, y, width, height), time, 1.0) for i, c in enumerate(text))
    box = Box(x, y, width * len(text), height)
    return Caption(text, round(start, 3), round(end, 3), box, 1.0, characters, stream=stream, subtitle=True)


def _add(cues: Iterable[Cue], stream: int, reading: Reading) -> None:
    frame = Box(0, 0, reading.width, reading.height)
    for start, end, lines in cues:
        times = max(0, start), max(0, end)
        reading.captions += [_caption(line, *times, row, frame, stream) for row, line in enumerate(lines[::-1])]


def add_closed_captions(closed: ClosedCaptions, end: float, stream: int, reading: Reading) -> None:
    _add(closed.finish(end), stream, reading)
    if closed.only_708:
        reading.note(UNKNOWN_TRACK)


def _lines(packet: "av.Packet[Any]", reading: Reading) -> list[str]:
    codec = packet.stream.codec_context.name if packet.stream.codec_context else ""
    if codec == "mov_text":
        # A length and plain text. After FFmpeg's conversion to ASS, the text could not be told from tags.
        data = bytes(packet)
        body = data[2 : 2 + int.from_bytes(data[:2])]
        lines = body.decode("utf-16" if body.startswith((BOM_UTF16_BE, BOM_UTF16_LE)) else "utf-8").splitlines()
    else:
        lines = []
        for subtitle in packet.decode():
            if isinstance(subtitle, AssSubtitle):
                lines += _text_lines(subtitle, ASS_TAG if codec in ("ass", "ssa") else CONVERTED_TAG)
            else:
                lines += _picture_lines(subtitle, reading)
    return [text for line in lines if (text := line.replace("\0", "").strip())]


def _text_lines(subtitle: AssSubtitle, tag: re.Pattern[str]) -> list[str]:
    # FFmpeg gives every kind of text subtitle as an ASS event, whose ninth field is the text.
    text = tag.sub("", subtitle.ass.decode(errors="replace").split(",", 8)[-1])
    for escape, character in ASS_ESCAPES.items():
        text = text.replace(escape, character)
    return text.splitlines()


def _picture_lines(subtitle: BitmapSubtitle, reading: Reading) -> list[str]:
    # PyAV withholds the palette, so the colours are told apart by their order alone.
    indices = np.frombuffer(subtitle.planes[0], np.uint8).reshape(subtitle.height, subtitle.width)  # type: ignore[call-overload]
    colours = np.unique(indices)
    levels = np.linspace(235, 16, len(colours))  # From white to black, in video range.
    luma = np.pad(np.interp(indices, colours, levels).astype(np.uint8), 16, "edge")
    grey = np.full_like(luma[::2, ::2], 128)
    tracks = tracker_for(Recipe(thorough=True)).tracks([Picture([luma, grey, grey], 0, 1)])
    lines = list(assemble(tracks, 0))
    found = [line for line in lines if isinstance(line, Caption)]
    if len(found) < len(lines) or (not found and len(colours) > 1):
        reading.note("A picture in a subtitle track could not be read.")
    return [caption.text for caption in sorted(found, key=lambda caption: caption.box.y)]


def _cues(container: InputContainer, origin: float, reading: Reading) -> Iterator[Cue]:
    open_ended: dict[int, tuple[float, list[str]]] = {}
    closed: dict[int, ClosedCaptions] = defaultdict(ClosedCaptions)
    for packet in packets(container, container.streams.subtitles):
        # The last packet of each track is empty and has no time.
        time = float(packet.pts * packet.time_base) - origin if packet.pts is not None else np.inf
        if packet.stream.index in open_ended:
            start, lines = open_ended.pop(packet.stream.index)
            yield Cue(start, min(time, start + USUAL_DURATION), lines)
        time = time if packet.pts is not None else 0
        if packet.stream.codec_context and packet.stream.codec_context.name == "cc_dec":
            closed[packet.stream.index].add(bytes(packet), time)
            continue
        try:
            lines = _lines(packet, reading) if packet.size else []
        except (av.FFmpegError, ValueError):
            reading.note(UNKNOWN_TRACK)
            continue
        if packet.duration:
            yield Cue(time, time + float(packet.duration * packet.time_base), lines)
        elif lines:
            open_ended[packet.stream.index] = (time, lines)
    for track in closed.values():
        yield from track.finish(reading.duration)


def read_tracks(container: InputContainer, origin: float, stream: int, reading: Reading) -> None:
    """Adds every subtitle to the reading. They play over `stream`, whose first frame has the timestamp `origin`."""
    try:
        _add(_cues(container, origin, reading), stream, reading)
    except av.FFmpegError:
        reading.note("The file is damaged or cut short within a subtitle track.")
