"""Reads lines that are not straight rows of close letters: on a curve, spaced out, in stairs, stacked or in a zigzag.

The detector gives such a line as single letters, tilted pieces or one large outline that cannot be read. When a track
looks like that, the glyphs of its colour are chained, laid out level and read as one line. The result is kept on the
tracks that it passes through, which give it its times. An outline around two close rows is read as two halves.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from captions.detection.chains import (
    Chain,
    Layout,
    chain_through,
    chains_through,
    layouts,
    with_gaps_filled,
    zigzag_through,
)
from captions.detection.glyphs import Glyphs, centre, find_glyphs, holds, inks, square_at
from captions.detection.scouting.regions import LETTER_HEIGHT
from captions.geometry import Box
from captions.recognition.ctc import LIKELY, SURE
from captions.recognition.recogniser import FEW_LETTERS, LEGIBLE, LONG_LINE, MIN_SCORE_GAIN, Reader, Text
from captions.tracking.track import Gathered, Track
from captions.tracking.unread import covered_share, is_read, mark_left_overs
from captions.video.pictures.picture import Picture, Strip

# Signs and packaging give many such tracks, so their number is limited. Prominent ones have a limit of their own.
AT_ONCE, PROMINENT_A_SECOND, OTHERS_A_SECOND = 5.0, 1.0, 0.1  # Tracks of each kind that may be examined in a video.
IN_A_STILL = 40.0
PROMINENT = 0.05  # Of the frame's shorter side: the height from which a track that does not move is prominent.
MIN_HEIGHT = 0.025  # Of the frame's shorter side, for a track to be examined.
TALL = 0.08  # The same for a doubtful or tilted outline, which may be around a curve.
MAX_CURVE_LENGTH = 5  # Heights of such an outline. A flatter curve is read as it is.
FILLED = 0.9  # Share of a level outline's height. Letters that fill more may curve out of it, as a row leaves a margin.
MIN_TILT = math.radians(8)  # From which a line may be a piece of an arc, or stairs.
MIN_RISE = math.radians(35)  # From which stairs may also be meant to be read from their top right.
MIN_STICKERS = 3  # Of them that must lack the line's colour.
WIDE = 1.05  # Line heights for each letter from which they are spaced out.
SPACED = re.compile(r"^\S( \S)+$|(?<!\S)\S \S \S(?!\S)|^[!-~]{1,2}( [!-~]{1,2}){2,}$")  # Letters read as words.
INTERLEAVED = re.compile(r"(\S)(?:\S\1){2}")  # A sticker between the letters is read as the same letter each time.
MAX_COVERED = 0.4  # Share of an outline under well-read lines from which it is only a block of them.
NEAR = 4  # Line heights between the ends of two pieces of one curve.
REACH_OF_LETTER, REACH_OF_LINE, REACH_OF_CURVE = 5.0, 2.0, 0.3  # Outline heights around it that are searched first.
MIN_SHARE = 0.7  # Share of a well-read line's glyphs that a chain must take. With fewer it only crosses that line.
MAX_OUTLINE = 2.2  # Glyph sizes up to which an outline is as tall as one straight line.
# Heights of an outline around two rows: from its middle to a row's, and of a row. For a loose outline and a tight one.
ROW_PLACES = ((0.15, 0.34), (0.2, 0.5))
MIN_LETTERS = 0.6  # Letters that a reading needs for each glyph.


def _stands_apart(track: Track) -> bool:
    text = track.text
    is_wide = track.strip.length > WIDE * track.strip.height * len(text.confidences)
    return text.legible and (text.tiny or is_wide or bool(SPACED.search(text.text)))


def _bends_into(strip: Strip, other: Strip) -> bool:
    gap = math.dist(strip[:2], other[:2]) - (strip.length + other.length) / 2
    turn = abs(strip.angle - other.angle)
    return strip.has_similar_height(other) and gap < NEAR * strip.height and turn > 2 * MIN_TILT


def _needs_gathering(track: Track, tracks: list[Track]) -> bool:
    strip, text, side = track.strip, track.text, min(track.frame.width, track.frame.height)
    if strip.height < MIN_HEIGHT * side:
        return False
    if _stands_apart(track):
        return True
    read = [other.strip.box for other in tracks if other is not track and not other.text.doubtful]
    if (track.moving and not track.certain) or covered_share(strip.box, read) > MAX_COVERED:
        return False
    is_tall = strip.height > max(TALL * side, strip.length / MAX_CURVE_LENGTH)
    if abs(strip.angle) > MIN_TILT:
        bends = any(_bends_into(strip, other.strip) for other in tracks if other.text.legible)
        return text.doubtful or is_tall or bends
    if text.legible and any(letters.height > FILLED * track.origin.height for letters in track.outlines):
        return True
    is_misread = track.certain and text.legible and text.confidence < SURE and _is_prominent(track)
    return is_misread or (text.may_be_two_rows and text.legible) or (text.doubtful and is_tall)


def _read_glyphs(seed: Track, tracks: list[Track]) -> Glyphs:
    """The letters that were read in tracks like the seed, whatever their colour."""
    size, boxes = LETTER_HEIGHT * seed.strip.height, list[Box]()
    for track in filter(_stands_apart, tracks):
        strip, symbols = track.strip, [symbol for symbol in track.text.symbols if symbol.text != " "]
        if strip.has_similar_height(seed.strip):
            for place in [0.5] if len(symbols) == 1 else [symbol.place for symbol in symbols]:
                box = square_at(strip.point(place), size)
                if not any(abs(centre(box) - centre(other)) < size / 2 for other in boxes):
                    boxes.append(box)
    return Glyphs(boxes, size)


def _chains(picture: Picture, seed: Track, tracks: list[Track]) -> Iterator[tuple[Chain, Glyphs]]:
    """The chains through the seed: of the letters that were read, and of the glyphs in each colour of its strokes.

    The whole frame is searched only if a chain may go on outside the seed's surroundings.
    """
    strip = seed.strip
    read = _read_glyphs(seed, tracks) if _stands_apart(seed) else Glyphs([], 0)
    if zigzag := zigzag_through(strip, read):
        yield zigzag, read
    if _stands_apart(seed):
        reach = REACH_OF_LETTER
    elif strip.angle:
        reach = REACH_OF_LINE
    else:
        reach = REACH_OF_CURVE
    near = strip.box.grown(reach * strip.height, reach * strip.height).intersection(picture.box)

    def may_go_on(chain: Chain) -> bool:
        is_promising = not chain.is_plain and (len(chain.boxes) > FEW_LETTERS or _stands_apart(seed))
        return is_promising and not near.holds(chain.surroundings.intersection(picture.box))

    for ink in inks(picture, strip, any_colour=_is_prominent(seed) and not seed.text.hopeless):
        glyphs = find_glyphs(picture, ink, strip, near)
        chains = chains_through(strip, glyphs)
        if any(may_go_on(chain) for chain in chains):
            glyphs = find_glyphs(picture, ink, strip, picture.box)
            chains = chains_through(strip, glyphs)
        # Any two spots in the footage match an ink of many colours.
        yield from ((chain, glyphs) for chain in chains if len(chain.boxes) > FEW_LETTERS or not ink.measure)
    if (chain := chain_through(strip, read)) and len(chain.boxes) > FEW_LETTERS:
        yield chain, read


def _is_read_already(chain: Chain, glyphs: Glyphs, track: Track) -> bool:
    """Whether the chain only crosses this well-read line, or only follows it."""
    if not track.text.legible or _stands_apart(track) or track.text.confidence < SURE:
        return False
    taken, held = (sum(holds(track.strip, box) for box in boxes) for boxes in (chain.boxes, glyphs.boxes))
    is_row = chain.is_close and not track.strip.angle and track.strip.height < MAX_OUTLINE * chain.size
    curves_on = chain.is_bent and chain.is_smooth and len(chain.boxes) > taken
    return (is_row and taken > max(LONG_LINE, len(chain.boxes) / 2) and not curves_on) or taken < MIN_SHARE * held


def _is_left_out(track: Track, chain: Chain) -> bool:
    """Whether this is a lone letter near the chain that is no part of a line yet. It may have another colour."""
    return not track.gathered and _stands_apart(track) and bool(chain.surroundings.intersection(track.strip.box).area)


def _is_worth_keeping(text: Text, chain: Chain) -> bool:
    """A sure reading becomes a caption, and a long line that cannot be read may go to a person."""
    if text.legible and text.unknown_script < LIKELY:
        return text.confidence > SURE and len(text.confidences) >= MIN_LETTERS * len(chain.boxes)
    return len(chain.boxes) > LONG_LINE and text.no_text < LIKELY and chain.is_even and chain.is_smooth


def _without_guessed_ends(text: Text) -> Text:
    """A line that was lengthened at both ends may go on at only one. The footage at the other reads as a guess."""
    sure = [index for index, symbol in enumerate(text.symbols) if symbol.confidence > LEGIBLE and symbol.text.isalnum()]
    return replace(text, symbols=text.symbols[sure[0] : sure[-1] + 1]) if sure else text


def _rank(line: Gathered) -> tuple[bool, float]:
    return is_read(line), line.text.score


def _others(outline: Strip, chain: Chain, glyphs: Glyphs) -> Iterator[Chain]:
    """What else a person may read here: stairs that rise also lead down, and one arc may stand inside another."""
    if chain.direction < -MIN_RISE and not chain.is_bent:
        yield replace(chain, boxes=chain.boxes[::-1])
    if chain.is_bent:
        rest = glyphs._replace(boxes=[box for box in glyphs.boxes if box not in chain.boxes])
        other = chain_through(outline, rest)
        if other and other.is_bent and len(other.boxes) >= LONG_LINE:
            yield other


def _placed(text: Text, layout: Layout, chain: Chain, time: float) -> Gathered:
    middle, (height, length) = complex(chain.centres.mean()), layout.image.shape[:2]
    points = (layout.points[round(symbol.place * (length - 1))] for symbol in text.symbols)
    boxes = [square_at(point, chain.size) for point in points]
    letters = [index for index, symbol in enumerate(text.symbols) if symbol.text != " "]
    if len(letters) == len(chain.boxes) and not text.backwards:  # The recogniser's places are only rough.
        for index, box in zip(letters, chain.boxes, strict=True):
            boxes[index] = box
    return Gathered(text, boxes, Strip(middle.real, middle.imag, length, height, chain.direction), time)


def _without_stickers(picture: Picture, track: Track) -> Gathered | None:
    """The line without a letter that was read at every other place, wherever no ink of the line's colour is."""
    repeated, strip = INTERLEAVED.search(track.text.text), track.strip
    if not repeated or not (window := strip.box.intersection(picture.box)).area:
        return None
    symbols = track.text.symbols
    points = np.array([strip.point(symbol.place) for symbol in symbols])
    for ink in inks(picture, strip):
        glyphs = find_glyphs(picture, ink, strip, window)
        inked = {np.abs(points - centre(box)).argmin() for box in glyphs.boxes}
        kept = [index for index, symbol in enumerate(symbols) if symbol.text != repeated[1] or index in inked]
        text = replace(track.text, symbols=[symbols[index] for index in kept])
        if len(inked) > MIN_LETTERS * len(text.confidences) and len(symbols) - len(kept) >= MIN_STICKERS:
            boxes = [Strip(p.real, p.imag, glyphs.size, strip.height, strip.angle).box for p in points[kept].tolist()]
            return Gathered(text, boxes, strip, picture.time)
    return None


def _is_prominent(track: Track) -> bool:
    """Whether it looks like a piece of a caption that was laid over the footage, and is not yet read as a row."""
    is_large = track.strip.height >= PROMINENT * min(track.frame.width, track.frame.height)
    is_row = not (track.text.doubtful or _stands_apart(track) or track.strip.angle)
    return is_large and not track.just_moved and not is_row


class Gatherer:
    """Examines each track at most once, when it has been seen twice. The tallest come first."""

    def __init__(self, read: Reader) -> None:
        self._read, self._time = read, 0.0
        self._allowances = {True: AT_ONCE, False: AT_ONCE}  # By whether a track is prominent.
        self._examined: set[Track] = set()

    def update(self, picture: Picture, tracks: list[Track]) -> None:
        seconds, self._time = picture.time - self._time, picture.time
        for prominent, rate in ((True, PROMINENT_A_SECOND), (False, OTHERS_A_SECOND)):
            earned = min(AT_ONCE, self._allowances[prominent] + rate * seconds)
            self._allowances[prominent] = IN_A_STILL if picture.still else earned
        self._examined &= set(tracks)
        waiting = [t for t in tracks if t not in self._examined and (picture.still or t.last_seen > t.first_seen)]
        for track in sorted(waiting, key=lambda track: -track.strip.height):
            prominent = _is_prominent(track)
            if self._allowances[prominent] < 1 and not INTERLEAVED.search(track.text.text):
                continue
            self._examined.add(track)
            if not track.gathered and track.text.legible:
                track.gathered = _without_stickers(picture, track)
            if not track.gathered and _needs_gathering(track, tracks):
                self._allowances[prominent] -= 1
                self._gather(picture, track, tracks)
        mark_left_overs(tracks)

    def _row(self, picture: Picture, row: Strip) -> Gathered | None:
        text = self._read(row.crop(picture))
        if text.doubtful or text.tiny or text.unknown_script > LIKELY:
            return None
        boxes = [square_at(row.point(symbol.place), LETTER_HEIGHT * row.height) for symbol in text.symbols]
        return Gathered(text, boxes, row, picture.time)

    def _two_rows(self, picture: Picture, outline: Strip) -> Gathered | None:
        """The upper part of the outline and the lower, if both are read without doubt."""
        for offset, height in ROW_PLACES:
            above, below = (outline.slid(0, side * offset * outline.height).scaled(1, height) for side in (-1, 1))
            if (upper := self._row(picture, above)) and (lower := self._row(picture, below)):
                return replace(upper, others=[lower])
        return None

    def _gather(self, picture: Picture, seed: Track, tracks: list[Track]) -> None:
        if seed.text.may_be_two_rows and (rows := self._two_rows(picture, seed.strip)):
            seed.gathered = rows
            return
        for chain, glyphs in _chains(picture, seed, tracks):
            pieces = [track for track in tracks if any(holds(track.strip, box) for box in chain.boxes)]
            if chain.is_plain or any(_is_read_already(chain, glyphs, track) for track in pieces):
                if len(chain.boxes) > LONG_LINE:
                    return  # The line needs no gathering, and its other colours are only its rim and its holes.
                continue
            if not (line := self._line(picture, chain)):
                continue
            if is_read(line):
                if any(len(t.text.confidences) > len(line.text.confidences) and not t.text.doubtful for t in pieces):
                    continue
                others = (self._line(picture, other) for other in _others(seed.strip, chain, glyphs))
                line.others = list(filter(is_read, others))
            elif any(not track.text.doubtful and not track.text.tiny for track in pieces):
                continue  # It is illegible because it strays through other lines.
            for track in pieces:
                if not track.gathered or _rank(line) > _rank(track.gathered):
                    track.gathered = line
            is_whole = len(line.text.confidences) >= max(len(chain.boxes), len(seed.text.confidences))
            if is_whole and not line.text.doubtful and not any(_is_left_out(track, chain) for track in tracks):
                return

    def _line(self, picture: Picture, chain: Chain) -> Gathered | None:
        """The best reading of the chain. The places where it may lack a letter are added, for as long as that helps."""
        line = self._best_layout(picture, chain)
        while is_read(line):
            chain = with_gaps_filled(chain, picture.box)
            fuller = self._best_layout(picture, chain, trim=True)
            if not is_read(fuller) or fuller.text.score <= line.text.score + MIN_SCORE_GAIN:
                break
            line = fuller
        return line

    def _best_layout(self, picture: Picture, chain: Chain, trim: bool = False) -> Gathered | None:
        lines = []
        for layout in layouts(picture, chain):
            text = self._read(layout.image)
            text = _without_guessed_ends(text) if trim else text
            if _is_worth_keeping(text, chain):
                lines.append(_placed(text, layout, chain, picture.time))
                if not text.doubtful and len(text.confidences) >= len(chain.boxes) - FEW_LETTERS:
                    break
        return max(lines, key=_rank, default=None)
