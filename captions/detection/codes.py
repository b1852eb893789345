"""Reads QR codes, and gives one caption for each appearance.

Searching whole frames at full size would add up to a tenth to a scan. So each sampled frame is searched in a thumbnail,
which shows large codes, and at full size only where the thumbnail has new dense edges or a code was just seen. The
whole frame is searched now and then, for faint codes. The frames between samples give the exact start and end.
"""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import zxingcpp

from captions.caption import Caption, Character, Unread
from captions.geometry import Box
from captions.process.isolation import pulse
from captions.video.decoding import GAP_TOLERANCE, HISTORY_PIXELS
from captions.video.pictures.picture import Image, Picture, resized

# Not Micro QR: phones do not read it, and its short checksum would pass some noise in hours of video.
FORMAT = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCodeModel2)
THUMBNAIL_STEP = 4  # Pixels between those of the thumbnail. It shows codes whose modules are 10 pixels or more.
CELL = 4  # Thumbnail pixels on a side of a cell in which edges are counted. The smallest code covers 2 by 2 cells.
EDGE_LEVELS = 48  # Difference between neighbours in the thumbnail that counts as an edge.
MIN_EDGE_SHARE = 0.12  # Of pixels with an edge, in each direction. Modules of 10 pixels give 0.2, smaller ones more.
SMALL_CELLS, SMALL_EDGE_SHARE = 6, 0.28  # The share for a code up to this many cells wide. A sharp one gives 0.5.
# The thumbnail itself is searched if this many changed cells have this share. A code of 10-pixel modules covers 170.
LARGE_CELLS, LARGE_EDGE_SHARE = 80, 0.03
MIN_CHANGED_SHARE = 0.25  # Of pixels that changed as much. A new or moved code changes half or more.
FULL_FRAME_SECONDS = 5.0  # Between searches of the whole frame at full size.
MAX_ENLARGED_PIXELS = 4_000_000  # Of a part that is enlarged, to read modules of under 2 pixels.
RETRY_SCALES = (2, 3, 1 / 2)  # Enlarging helps with tiny modules, and shrinking with noise and modules drawn as dots.
MAX_RETRIES = 4  # Codes in one search that are seen but not decoded, and are then tried at other sizes.
MAX_PAUSE = 0.6  # Seconds for which a code may go undecoded and still be the same appearance.
MAX_CHARACTERS = 500_000  # Of all payloads in a stream. A new code in each frame could otherwise fill the database.
MIN_MOVE = 0.25  # Widths of a code by which it must move to get a velocity.
CORNER_CELLS = 3  # Added around a place of dense edges, since the corner marks of a code have few.
INSIDE_AREA = 0.5  # Share of a line's area in a code from which it may be the code's pattern, read as text.
REAL_TEXT_CONFIDENCE = 0.8  # From this confidence, such a line is real text, as in a logo.
SQUARES = "回口□■▣ "  # What the recogniser reads, with confidence, in a code's corner marks.
CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Code(NamedTuple):
    text: str
    box: Box


def _text(barcode: zxingcpp.Barcode) -> str:
    """The payload as one line. Codes seldom name their encoding, and ZXing guesses neither Korean nor Chinese."""
    text = barcode.text
    try:
        barcode.bytes.decode()
    except UnicodeDecodeError:
        with suppress(UnicodeDecodeError):
            text = barcode.bytes.decode("gb2312")
        with suppress(UnicodeDecodeError):
            if re.fullmatch(r"[\x00-\x7f가-힣ㄱ-ㅣ]+", korean := barcode.bytes.decode("euc_kr")):
                text = korean
    return CONTROL_CHARACTERS.sub("\ufffd", " ".join(text.split())) or "\ufffd"


def _search(luma: Image, place: Box, scale: float = 1.0, retry: bool = False) -> list[Code]:
    """The codes in this part of the frame, looked at in this scale."""
    place = place.intersection(Box.of(luma))
    if min(place.width, place.height) * scale < 1:
        return []
    image = luma[place.slices]
    if scale != 1:
        interpolation = cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=interpolation)
    codes, failed = _decode(image, place, scale)
    for box in failed[:MAX_RETRIES] if retry else ():
        codes += _search_at_scales(luma, box.grown(box.width / 4, box.height / 4))
    return codes


def _decode(image: Image, place: Box, scale: float) -> tuple[list[Code], list[Box]]:
    """The codes in an image of this place, and the boxes of those that were seen but not decoded."""
    codes, failed = [], []
    plain = zxingcpp.TextMode.Plain
    for barcode in zxingcpp.read_barcodes(image, FORMAT, try_rotate=False, text_mode=plain, return_errors=True):
        at = barcode.position
        corners = np.array([(p.x, p.y) for p in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)])
        box = Box(*cv2.boundingRect((corners / scale).astype(np.int32))).moved(place.x, place.y).intersection(place)
        if barcode.valid:
            codes.append(Code(_text(barcode), box))
        else:
            failed.append(box)
    return codes, failed


def _search_at_scales(luma: Image, place: Box) -> list[Code]:
    scales = (scale for scale in RETRY_SCALES if scale < 1 or place.area * scale**2 <= MAX_ENLARGED_PIXELS)
    return [code for scale in scales for code in _search(luma, place, scale)]


def _differing(one: Image, other: Image) -> Image:
    return cv2.threshold(cv2.absdiff(one, other), EDGE_LEVELS, 255, cv2.THRESH_BINARY)[1]


def _shares(mask: Image) -> Image:
    """For each cell, how much of the mask is set in the 3 by 3 cells around it, from 0 to 255."""
    return cv2.blur(resized(mask, max(1, mask.shape[1] // CELL), max(1, len(mask) // CELL)), (3, 3))


def _edge_shares(thumbnail: Image) -> Image:
    """`_shares` of edges, in the direction that has fewer."""
    padded = cv2.copyMakeBorder(thumbnail, 0, 1, 0, 1, cv2.BORDER_REPLICATE)
    return cv2.min(_shares(_differing(thumbnail, padded[1:, :-1])), _shares(_differing(thumbnail, padded[:-1, 1:])))


def _likely_places(edges: Image, new_edges: Image) -> list[Box]:
    """The parts of the frame with dense edges, of which some are in changed cells."""
    dense = (edges > MIN_EDGE_SHARE * 255).astype(np.uint8)
    places = []
    for outline in cv2.findContours(dense, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        cells = Box(*cv2.boundingRect(outline))
        side = min(cells.width, cells.height)
        # A smaller code has smaller modules, and so denser edges. Most lines of text fail this.
        needed = max(MIN_EDGE_SHARE, SMALL_EDGE_SHARE * min(1, SMALL_CELLS / side))
        if side >= 2 and new_edges[cells.slices].max() > needed * 255:
            places.append(Box(*(CELL * THUMBNAIL_STEP * value for value in cells.grown(CORNER_CELLS, CORNER_CELLS))))
    return places


def _distinct(codes: Iterable[Code]) -> list[Code]:
    """Without the repeats that overlapping searches give."""
    kept: list[Code] = []
    for code in codes:
        if not any(code.text == other.text and code.box.intersection(other.box).area for other in kept):
            kept.append(code)
    return kept


def _around(box: Box) -> Box:
    """Where to look for a code in a frame near the one that showed it in this box."""
    return box.grown(box.width / 2, box.height / 2)


@dataclass
class _Appearance:
    """`boxes` holds the code's place by the time of each frame in which it was decoded."""

    text: str
    boxes: dict[float, Box]
    end: float

    @property
    def start(self) -> float:
        return next(iter(self.boxes))

    @property
    def last_box(self) -> Box:
        return next(reversed(self.boxes.values()))

    def caption(self, stream: int) -> Caption:
        first, last = self.boxes[self.start], self.last_box
        velocity = (0.0, 0.0)
        if math.dist(first[:2], last[:2]) > MIN_MOVE * first.width:
            seconds = max(self.boxes) - self.start
            velocity = (round((last.x - first.x) / seconds, 1), round((last.y - first.y) / seconds, 1))
        start, end = round(self.start, 3), round(self.end, 3)
        characters = tuple(Character(letter, first, start, 1.0) for letter in self.text)
        return Caption(self.text, start, end, first, 1.0, characters, velocity, stream, code=True)

    def covers(self, line: Caption | Unread) -> bool:
        if line.start < self.start - MAX_PAUSE or line.end > self.end + MAX_PAUSE:
            return False
        boxes = [box for time, box in self.boxes.items() if line.start - MAX_PAUSE <= time <= line.end + MAX_PAUSE]
        return bool(boxes) and line.box.intersection(Box.around(boxes)).area > INSIDE_AREA * line.box.area


class CodeReader:
    """Reads the codes of one stream. `overrun` is when there first were too many to keep."""

    def __init__(self, interval: float) -> None:
        self.overrun: float | None = None
        self._interval = interval
        self._appearances: list[_Appearance] = []
        self._active: list[_Appearance] = []
        self._characters = 0
        self._next_full_frame = 0.0
        # The thumbnail, with each pixel as it was when it last changed much. So a slow fade counts as a change too.
        self._reference: Image = np.zeros((0, 0), np.uint8)

    def watch(self, pictures: Iterable[Picture]) -> Iterator[Picture]:
        """Passes the pictures on, and samples one every `interval` seconds or sooner."""
        sampled, batch = -math.inf, list[Picture]()
        for picture in pictures:
            full = len(batch) * picture.box.area > HISTORY_PIXELS
            if batch and (full or picture.time - sampled > self._interval * GAP_TOLERANCE):
                self._sample(batch, picture.time)
                sampled, batch = batch[-1].time, []
            batch.append(picture)
            yield picture
        if batch:
            self._sample(batch, batch[-1].time + batch[-1].duration)

    def captions(self, stream: int) -> list[Caption]:
        return [appearance.caption(stream) for appearance in self._appearances]

    def is_pattern(self, line: Caption | Unread) -> bool:
        """Whether the line is only a part of a code that was taken for text."""
        if isinstance(line, Caption) and line.confidence >= REAL_TEXT_CONFIDENCE and line.text.strip(SQUARES):
            return False
        return any(appearance.covers(line) for appearance in self._appearances)

    def _find(self, picture: Picture) -> list[Code]:
        luma = picture.planes[0]
        if picture.still:
            pulse()
            return _distinct(_search(luma, picture.box, retry=True) + _search_at_scales(luma, picture.box))
        codes = [code for old in self._active for code in _search(luma, _around(old.last_box), retry=True)]
        thumbnail = luma[::THUMBNAIL_STEP, ::THUMBNAIL_STEP].copy()
        if picture.time >= self._next_full_frame or thumbnail.shape != self._reference.shape:
            self._next_full_frame, self._reference = picture.time + FULL_FRAME_SECONDS, thumbnail
            return _distinct(codes + _search(luma, picture.box, retry=True))
        differing = _differing(thumbnail, self._reference)
        cv2.copyTo(thumbnail, differing, self._reference)
        changed = _shares(differing) > MIN_CHANGED_SHARE * 255
        if not changed.any():
            return _distinct(codes)
        edges = _edge_shares(thumbnail)
        new_edges = edges * changed
        places, large = _likely_places(edges, new_edges), list[Code]()
        if np.count_nonzero(new_edges > LARGE_EDGE_SHARE * 255) > LARGE_CELLS:
            large, failed = _decode(thumbnail, picture.box, 1 / THUMBNAIL_STEP)
            places += map(_around, failed)
        if sum(place.area for place in places) > picture.box.area:
            places = [Box.around(places)]
        return _distinct(codes + [code for place in places for code in _search(luma, place, retry=True)] + large)

    def _sample(self, pictures: list[Picture], until: float) -> None:
        """Searches the last of the pictures since the previous sample. It is shown `until` that time."""
        *between, picture = pictures
        self._active = [old for old in self._active if picture.time - old.end <= MAX_PAUSE + self._interval]
        unseen = list(self._active)
        for code in self._find(picture):
            same = [old for old in unseen if old.text == code.text]
            if same:
                appearance = min(same, key=lambda old: math.dist(old.last_box[:2], code.box[:2]))
                unseen.remove(appearance)
                appearance.boxes[picture.time], appearance.end = code.box, until
            elif self._characters < MAX_CHARACTERS:
                self._characters += len(code.text)
                earlier = _follow(code, between[::-1])
                self._active.append(_Appearance(code.text, dict(earlier[::-1]) | {picture.time: code.box}, until))
                self._appearances.append(self._active[-1])
            elif self.overrun is None:
                self.overrun = picture.time
        for old in unseen:
            if old.end >= pictures[0].time:
                later = _follow(Code(old.text, old.last_box), between)
                old.boxes.update(later)
                old.end = pictures[len(later)].time


def _follow(code: Code, pictures: list[Picture]) -> list[tuple[float, Box]]:
    """The time and the code's box in each of these pictures, up to the first that does not show it."""
    seen = []
    for picture in pictures:
        same = [found for found in _search(picture.planes[0], _around(code.box), retry=True) if found.text == code.text]
        if not same:
            break
        code = same[0]
        seen.append((picture.time, code.box))
    return seen
