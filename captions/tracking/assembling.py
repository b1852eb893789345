"""Turns tracks into captions: joins those of one line, and splits a ticker into its items."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product
from statistics import median

from captions.caption import Caption, Character, Unread
from captions.geometry import Box
from captions.recognition.recogniser import SURE
from captions.tracking.merging import Placed, reconciled, spliced
from captions.tracking.track import Track
from captions.video.picture import Strip

BLINK = 0.5  # Seconds for which a line may go unseen and still be the same caption.
TICKER_GAP = 1.5  # Line heights between two characters' centres from which a ticker starts a new item,
TICKER_PITCHES = 5.5  # or this many of its usual steps, if its letters are narrow.
LONGEST = 400  # Characters past which a ticker without such gaps is cut at the widest that it has.


@dataclass
class _Line:
    """`sightings` has the first and the last time that it was seen, each with the strip that places count from."""

    start: float
    end: float
    sightings: list[tuple[float, Strip]]
    frame: Box
    velocity: tuple[float, float]
    text: list[Placed]

    @property
    def height(self) -> float:
        return self.sightings[-1][1].height

    @property
    def is_ticker(self) -> bool:
        along, across = self.sightings[-1][1].project(*self.velocity)
        return abs(along) > max(self.height / 2, 5 * abs(across))


def _line(track: Track) -> _Line:
    glyphs = track.text.glyphs
    turn = math.pi if track.text.backwards else 0
    origin, first, last = (s._replace(angle=s.angle + turn) for s in (track.origin, track.first, track.strip))
    places = [(glyph.place - 0.5) * origin.length * math.cos(turn) for glyph in glyphs]
    steps = [b - a for a, b in pairwise(places)]
    letters, text = origin, []
    if track.outlines:  # Footage spoils one outline or another, but seldom most of them.
        left, top, right, bottom = (
            median(side)
            for side in zip(*((b.x, b.y, b.right, b.bottom) for b in (o.box for o in track.outlines)), strict=True)
        )
        letters = Strip((left + right) / 2, (top + bottom) / 2, right - left, bottom - top, origin.angle)
    shift = letters.offset(origin)[0]
    for index, (place, glyph) in enumerate(zip(places, glyphs, strict=True)):
        half = min(0.8 * origin.height, max(steps[max(0, index - 1) : index + 1], default=origin.length)) / 2
        start, end = place + shift - half, place + shift + half
        if track.outlines:  # The letters' own outline is known, and is truer than their places.
            reach, slack = letters.length / 2, letters.height / 2
            start = -reach if index == 0 and start < slack - reach else max(start, min(-reach, end - 2))
            end = reach if index == len(glyphs) - 1 and end > reach - slack else min(end, max(reach, start + 2))
        box = letters.part(start, end).box.intersection(track.frame)
        character = Character(glyph.text, box, round(track.time, 3), round(glyph.confidence, 3), glyph.runners_up)
        text.append(Placed(place, character))
    sightings = [(track.first_seen, first), (track.last_seen, last)]
    return _Line(track.start, track.end, sightings, track.frame, track.velocity, text)


def _join(old: _Line, new: _Line) -> _Line | None:
    """Both as one line, if the new is the old read again, typed further or moved on."""
    # A line that was seen only briefly has no velocity to trust.
    brief, moving = sorted((old, new), key=lambda line: (line.end - line.start > BLINK, any(line.velocity)))
    is_ticker = moving.is_ticker and (brief.is_ticker or brief.end - brief.start <= BLINK)
    (then, there), (now, here) = min(product(old.sightings, new.sightings), key=lambda p: abs(p[0][0] - p[1][0]))
    along, across = here.offset(there.moved(*(speed * (now - then) for speed in moving.velocity)))
    parallel = math.cos(here.angle - there.angle) > 0.95 and old.frame == new.frame
    if not parallel or abs(across) > 0.5 * here.height or not 0.5 < there.height / here.height < 2:
        return None
    gap = max(old.text[0].place + along - new.text[-1].place, new.text[0].place - old.text[-1].place - along)
    if gap > here.height * (TICKER_GAP if is_ticker else 0.5):
        return None
    shifted = [Placed(place + along, character) for place, character in old.text]
    text = (spliced if is_ticker else reconciled)(shifted, new.text, here.height)
    if not text:
        return None
    first, *_, last = sorted(new.sightings + [(time, strip.slid(-along)) for time, strip in old.sightings])
    return _Line(min(old.start, new.start), max(old.end, new.end), [first, last], new.frame, moving.velocity, text)


def _on_screen(character: Character, line: _Line) -> tuple[float, float]:
    """When a character that keeps the line's velocity enters and leaves the frame."""
    enters, leaves = line.start, line.end
    box, frame = character.box, line.frame
    room = ((-box.right, frame.width - box.x), (-box.bottom, frame.height - box.y))
    for speed, distances in zip(line.velocity, room, strict=True):
        if abs(speed) > line.height / 2:
            first, last = sorted(character.time + distance / speed for distance in distances)
            enters, leaves = max(enters, first), min(leaves, last)
    return enters, leaves


def _items(line: _Line, gap: float) -> list[_Line]:
    """The line cut wherever two characters stand this many pixels apart."""
    inked = [index for index, (_, character) in enumerate(line.text) if character.text != " "]
    cuts = [i for a, b in pairwise(inked) if line.text[b].place - line.text[a].place >= gap for i in (a, b)]
    edges = [inked[0], *cuts, inked[-1]]
    items = [replace(line, text=line.text[a : b + 1]) for a, b in zip(edges[::2], edges[1::2], strict=True)]
    for item in items if cuts else ():
        enters, leaves = zip(*(_on_screen(item.text[end].character, line) for end in (0, -1)), strict=True)
        item.start, item.end = min(enters), max(leaves)
    return items


def _captions(line: _Line, stream: int) -> Iterator[Caption]:
    pitch = median([b.place - a.place for a, b in pairwise(line.text)] or [line.height])
    for item in _items(line, min(TICKER_GAP * line.height, TICKER_PITCHES * pitch) if line.is_ticker else math.inf):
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
    if len(line.text) <= LONGEST or not line.is_ticker:
        return [line]
    middle = [place for place, c in line.text[LONGEST // 4 : -LONGEST // 4] if c.text != " "]
    return _items(line, max(b - a for a, b in pairwise(middle)))


def assemble(tracks: Iterable[Track], stream: int) -> Iterator[Caption | Unread]:
    lines: list[_Line] = []
    unread: list[Unread] = []
    for track in tracks:
        if track.foreign:
            box = track.origin.box.intersection(track.frame)
            unread.append(Unread(round(track.start, 3), round(track.end, 3), round(track.time, 3), box, stream))
        if track.readable and (not track.foreign or track.text.confidence > SURE):
            lines.append(_line(track))
    yield from unread
    showing: list[_Line] = []
    for line in sorted(lines, key=lambda line: line.start):
        still, since = [], line.start - BLINK
        for old in reversed(showing):
            if old.end < since:
                yield from _captions(old, stream)
            elif joined := _join(old, line):
                line = joined
            else:
                still.append(old)
        *passed, newest = sorted(_shortened(line), key=lambda part: max(c.time for _, c in part.text))
        showing = [*reversed(still), newest]
        for part in passed:
            yield from _captions(part, stream)
    for line in showing:
        yield from _captions(line, stream)
