"""Turns tracks into captions.

Each track becomes a line of characters with their places. In order of time, a line is joined to an earlier one on the
same row if their texts merge: it was read again, typed further or has moved on. A ticker is then split into its items
at wide gaps, and each item gets the times at which it enters and leaves the frame. Tracks that are pieces of a
curved or spaced line are replaced by that line.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product
from statistics import median, median_high, median_low

from captions.caption import Caption, Character, Unread
from captions.geometry import Box
from captions.recognition.ctc import SURE, Symbol
from captions.tracking.assembly.merging import Placed, reconciled, spliced
from captions.tracking.track import TICKER_SLOPE, Gathered, Track
from captions.tracking.unread import UnreadText, is_read
from captions.video.pictures.picture import Strip

MAX_PAUSE = 0.5  # Seconds for which a line may go unseen and still be the same caption.
TICKER_GAP = 1.5  # Line heights between two characters' centres from which a ticker starts a new item.
TICKER_STEPS = 5.5  # The same in median steps between characters, which is less if the letters are narrow.
MAX_CHARACTERS = 400  # Characters past which a ticker without such gaps is cut at the widest that it has.
STILL_GAP = 0.5  # Line heights between two readings of a still line. They must overlap, or nearly.
MAX_OFFSET = 0.5  # Line heights across the row between two such readings.
MIN_COSINE = 0.95  # Of the angle between them: 18 degrees.
MIN_SPEED = 0.5  # Line heights a second from which a line is a ticker, or enters and leaves the frame.
CHARACTER_WIDTH = 0.8  # Line heights of the widest character, since a line's height includes a margin.


@dataclass
class _Line:
    """`seen` has the first and the last time that it was seen, each with the strip that places count from."""

    start: float
    end: float
    seen: list[tuple[float, Strip]]
    frame: Box
    velocity: tuple[float, float]
    text: list[Placed]
    is_gathered: bool = False

    @property
    def height(self) -> float:
        return self.seen[-1][1].height

    @property
    def inked(self) -> list[int]:
        """The indices of the characters that are not spaces."""
        return [index for index, (_, character) in enumerate(self.text) if character.text != " "]

    @property
    def is_ticker(self) -> bool:
        along, across = self.seen[-1][1].project(*self.velocity)
        return abs(along) > max(MIN_SPEED * self.height, TICKER_SLOPE * abs(across))


def _character(symbol: Symbol, box: Box, time: float) -> Character:
    return Character(symbol.text, box, round(time, 3), round(symbol.confidence, 3), symbol.runners_up)


def _line(track: Track) -> _Line:
    symbols = track.text.symbols
    turn = math.pi if track.text.backwards else 0
    origin, first, last = (s._replace(angle=s.angle + turn) for s in (track.origin, track.first, track.strip))
    places = [(symbol.place - 0.5) * origin.length * math.cos(turn) for symbol in symbols]
    steps = [b - a for a, b in pairwise(places)]
    letters, text = origin, []
    if track.outlines:  # Footage can spoil an outline, but seldom most of them.
        boxes = [outline.box for outline in track.outlines]
        left, right = median(box.x for box in boxes), median(box.right for box in boxes)
        top, bottom = median(box.y for box in boxes), median(box.bottom for box in boxes)
        letters = Strip((left + right) / 2, (top + bottom) / 2, right - left, bottom - top, origin.angle)
    shift = letters.offset(origin)[0]
    for index, (place, symbol) in enumerate(zip(places, symbols, strict=True)):
        to_neighbour = max(steps[max(0, index - 1) : index + 1], default=origin.length)
        half = min(CHARACTER_WIDTH * origin.height, to_neighbour) / 2
        start, end = place + shift - half, place + shift + half
        if track.outlines:  # The outline is more exact, so the end characters reach it and none sticks out.
            reach, slack = letters.length / 2, letters.height / 2
            start = -reach if index == 0 and start < slack - reach else max(start, min(-reach, end - 2))
            end = reach if index == len(symbols) - 1 and end > reach - slack else min(end, max(reach, start + 2))
        box = letters.part(start, end).box.intersection(track.frame)
        text.append(Placed(place, _character(symbol, box, track.time)))
    seen = [(track.first_seen, first), (track.last_seen, last)]
    return _Line(track.start, track.end, seen, track.frame, track.velocity, text)


def _gathered_line(line: Gathered, pieces: list[Track]) -> _Line:
    """It is on screen while most of its pieces are."""
    start, end = median_low(track.start for track in pieces), median_high(track.end for track in pieces)
    frame, velocity = pieces[0].frame, max(pieces, key=lambda track: track.text.score).velocity
    text = []
    for symbol, box in zip(line.text.symbols, line.boxes, strict=True):
        character = _character(symbol, box.intersection(frame), line.time)
        text.append(Placed((symbol.place - 0.5) * line.strip.length, character))
    return _Line(start, end, [(line.time, line.strip)] * 2, frame, velocity, text, is_gathered=True)


def _is_replaced(track: Track) -> bool:
    """Whether the line that was gathered through it says all that it does. Any other reading could hold a hit."""
    if not is_read(track.gathered):
        return False
    own, whole = (text.text.replace(" ", "").casefold() for text in (track.text, track.gathered.text))
    return own in whole or (track.text.tiny and track.text.doubtful)


def _join(old: _Line, new: _Line) -> _Line | None:
    """Both as one line, if the new is the old read again, typed further or moved on."""
    if old.is_gathered != new.is_gathered:  # The places of a gathered line are those of its layout.
        return None
    # A line that was seen only briefly has no velocity to trust.
    brief, moving = sorted((old, new), key=lambda line: (line.end - line.start > MAX_PAUSE, any(line.velocity)))
    is_ticker = moving.is_ticker and (brief.is_ticker or brief.end - brief.start <= MAX_PAUSE)
    # The two are compared at the times that are closest together.
    (then, there), (now, here) = min(product(old.seen, new.seen), key=lambda pair: abs(pair[0][0] - pair[1][0]))
    along, across = here.offset(there.moved(*(speed * (now - then) for speed in moving.velocity)))
    parallel = math.cos(here.angle - there.angle) > MIN_COSINE and old.frame == new.frame
    if not parallel or abs(across) > MAX_OFFSET * here.height or not there.has_similar_height(here):
        return None
    gap = max(old.text[0].place + along - new.text[-1].place, new.text[0].place - old.text[-1].place - along)
    if gap > here.height * (TICKER_GAP if is_ticker else STILL_GAP):
        return None
    shifted = [Placed(place + along, character) for place, character in old.text]
    merge = spliced if is_ticker else reconciled
    text = merge(shifted, new.text, here.height)
    if not text:
        return None
    first, *_, last = sorted(new.seen + [(time, strip.slid(-along)) for time, strip in old.seen])
    start, end = min(old.start, new.start), max(old.end, new.end)
    return replace(new, start=start, end=end, seen=[first, last], velocity=moving.velocity, text=text)


def _on_screen(character: Character, line: _Line) -> tuple[float, float]:
    """When a character that keeps the line's velocity enters and leaves the frame."""
    enters, leaves = line.start, line.end
    box, frame = character.box, line.frame
    room = ((-box.right, frame.width - box.x), (-box.bottom, frame.height - box.y))
    for speed, distances in zip(line.velocity, room, strict=True):
        if abs(speed) > MIN_SPEED * line.height:
            first, last = sorted(character.time + distance / speed for distance in distances)
            enters, leaves = max(enters, first), min(leaves, last)
    return enters, leaves


def _split(line: _Line, cuts: list[tuple[int, int]]) -> list[_Line]:
    """Each cut has the indices of the last character before it and of the first after it."""
    firsts, lasts = [line.inked[0], *(b for _, b in cuts)], [*(a for a, _ in cuts), line.inked[-1]]
    items = [replace(line, text=line.text[first : last + 1]) for first, last in zip(firsts, lasts, strict=True)]
    for item in items if cuts else ():
        enters, leaves = zip(*(_on_screen(item.text[end].character, line) for end in (0, -1)), strict=True)
        item.start, item.end = min(enters), max(leaves)
    return items


def _captions(line: _Line, stream: int) -> Iterator[Caption]:
    step = median([b.place - a.place for a, b in pairwise(line.text)] or [line.height])
    gap = min(TICKER_GAP * line.height, TICKER_STEPS * step) if line.is_ticker else math.inf
    cuts = [(a, b) for a, b in pairwise(line.inked) if line.text[b].place - line.text[a].place >= gap]
    for item in _split(line, cuts):
        characters = tuple(character for _, character in item.text)
        if confidences := [c.confidence for c in characters if c.text.isalnum()]:
            yield Caption(
                text="".join(c.text for c in characters),
                start=round(item.start, 3),
                end=round(item.end, 3),
                box=Box.around(c.box for c in characters),
                confidence=round(sum(confidences) / len(confidences), 3),
                characters=characters,
                velocity=(round(line.velocity[0], 1), round(line.velocity[1], 1)),
                stream=stream,
            )


def _shortened(line: _Line) -> list[_Line]:
    """An overlong ticker in parts. It is cut at a space if it has one, and not where it may still be read again."""
    if len(line.text) <= MAX_CHARACTERS or not line.is_ticker:
        return [line]
    newest = max(line.text, key=lambda placed: placed.character.time).place
    reach = max(line.frame.width, line.frame.height)
    cuts = []
    for before, after in pairwise(line.inked):
        first, second = line.text[before].place, line.text[after].place
        if abs(first - newest) > 2 * reach and min(before, len(line.text) - after) > MAX_CHARACTERS // 4:
            cuts.append((after - before > 1, second - first, before, after))
    return _split(line, [max(cuts)[2:]]) if cuts else [line]


def assemble(tracks: Iterable[Track], stream: int) -> Iterator[Caption | Unread]:
    lines: list[_Line] = []
    unread = UnreadText(stream)
    pieces: dict[Gathered, list[Track]] = {}
    for track in tracks:
        unread.add(track)
        if is_read(track.gathered):
            pieces.setdefault(track.gathered, []).append(track)
        if track.reportable and not _is_replaced(track) and (not track.unknown_script or track.text.confidence > SURE):
            lines.append(_line(track))
    lines += [_gathered_line(line, own) for first, own in pieces.items() for line in (first, *first.others)]
    yield from unread.lines()
    showing: list[_Line] = []
    for line in sorted(lines, key=lambda line: line.start):
        others, since = [], line.start - MAX_PAUSE
        for old in reversed(showing):
            if old.end < since:
                yield from _captions(old, stream)
            elif joined := _join(old, line):
                line = joined
            else:
                others.append(old)
        # Of an overlong ticker, only the part that was read last can still be continued.
        *passed, newest = sorted(_shortened(line), key=lambda part: max(c.time for _, c in part.text))
        showing = [*reversed(others), newest]
        for part in passed:
            yield from _captions(part, stream)
    for line in showing:
        yield from _captions(line, stream)
