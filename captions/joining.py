"""Turns tracks into captions: joins the readings of one line, splits tickers, and drops what is not text."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import pairwise

from captions.caption import Box, Caption, Character, Unread
from captions.picture import Strip
from captions.recogniser import LEGIBLE, MOST_RUNNERS_UP, SURE
from captions.track import Track

BLINK = 0.5  # Seconds for which a line may go unseen and still be the same caption.
TICKER_GAP = 1.5  # Line heights between two characters' centres from which a ticker starts a new item.


@dataclass
class _Line:
    """Characters, each with its distance along `strip` from the centre. `strip` is where the line was last seen."""

    start: float
    end: float
    first_seen: float
    last_seen: float
    strip: Strip
    first: Strip
    frame: Box
    velocity: tuple[float, float]
    characters: list[tuple[float, Character]]

    @property
    def text(self) -> str:
        return "".join(character.text for _, character in self.characters)

    @property
    def merit(self) -> float:
        return sum(2 * c.confidence - 1.2 for _, c in self.characters if c.text.isalnum())


def _line(track: Track) -> _Line:
    strip, glyphs = track.origin, track.text.glyphs
    places = [(glyph.place - 0.5) * strip.length for glyph in glyphs]
    steps = [abs(b - a) for a, b in pairwise(places)]
    characters = []
    for index, (place, glyph) in enumerate(zip(places, glyphs, strict=True)):
        half = min(0.8 * strip.height, max(steps[max(0, index - 1) : index + 1], default=strip.length)) / 2
        box = strip.part(place - half, place + half).box.within(track.frame)
        characters.append(
            (place, Character(glyph.text, box, round(track.time, 3), round(glyph.confidence, 3), glyph.runners_up))
        )
    return _Line(
        track.start,
        track.end,
        track.first_seen,
        track.last_seen,
        track.strip,
        track.first,
        track.frame,
        track.velocity,
        characters,
    )


def _reconciled(old: _Line, new: _Line, shift: float) -> list[tuple[float, Character]] | None:
    """The better of two readings of a still line, or None if the line really changed. `shift` maps old places to new."""
    a, b = [(place + shift, c) for place, c in old.characters], new.characters
    reach = 0.2 * new.strip.height
    edits = SequenceMatcher(None, old.text.casefold(), new.text.casefold(), autojunk=False).get_opcodes()
    if len(old.text.casefold()) != len(a) or len(new.text.casefold()) != len(b):
        edits = SequenceMatcher(None, old.text, new.text, autojunk=False).get_opcodes()
    same = [
        (i, j)
        for kind, i0, i1, j0, j1 in edits
        if kind == "equal"
        for i, j in zip(range(i0, i1), range(j0, j1), strict=True)
    ]
    if not same or sum(abs(a[i][0] - b[j][0]) for i, j in same) > 2 * reach * len(same):
        return None
    chosen, exclusive = [], set()
    for kind, i0, i1, j0, j1 in edits:
        left, right = a[i0:i1], b[j0:j1]
        sure = [min((c.confidence for _, c in part if c.text.isalnum()), default=0) for part in (left, right)]
        if kind == "equal":
            chosen += [max(pair, key=lambda placed: placed[1].confidence) for pair in zip(left, right, strict=True)]
        elif kind == "replace":
            if min(sure) > SURE:
                return None
            winner, loser = (left, right) if sure[0] > sure[1] else (right, left)
            if len(winner) == len(loser):
                winner = [(place, _weighed(c, other)) for (place, c), (_, other) in zip(winner, loser, strict=True)]
            chosen += winner
        elif max(sure) > LEGIBLE or (new.merit > old.merit) == bool(right):
            chosen += left + right  # Typed out or wiped, or hidden for a while.
            exclusive |= {kind} if max(sure) > SURE else set()
    return chosen if len(exclusive) < 2 else None


def _weighed(winner: Character, loser: Character) -> Character:
    rivals = dict.fromkeys(c for c in loser.text + winner.runners_up if c != winner.text and c.isalnum())
    return winner._replace(runners_up="".join(rivals)[:MOST_RUNNERS_UP])


def _spliced(old: _Line, new: _Line, shift: float) -> list[tuple[float, Character]] | None:
    """Two readings of a ticker as one, cut where both saw it best. None if they disagree where they overlap."""
    a, b = [(place + shift, c) for place, c in old.characters], new.characters
    if a[0][0] > a[-1][0] or b[0][0] > b[-1][0]:  # Mirrored, so that reading runs against the strip.
        mirrored = _spliced(_turned(old), _turned(new), -shift)
        return mirrored and [(-place, c) for place, c in mirrored]
    if a[0][0] + a[-1][0] > b[0][0] + b[-1][0]:
        a, b = b, a
    reach = 0.35 * new.strip.height
    same = [
        (i, j)
        for i, (p, c) in enumerate(a)
        for j, (q, d) in enumerate(b)
        if abs(p - q) < reach and c.text == d.text != " "
    ]
    shared = min(
        sum(b[0][0] < p < b[-1][0] and c.text != " " for p, c in a),
        sum(a[0][0] < q < a[-1][0] and d.text != " " for q, d in b),
    )
    if len(same) < shared / 2 - 1:
        return None
    if not same:
        middle = b[0][0] - reach
        return (
            [placed for placed in a if placed[0] < middle]
            + b
            + [placed for placed in a if placed[0] > b[-1][0] + reach]
        )
    i, j = same[len(same) // 2]
    last = max(a[-1][0], b[-1][0])
    return a[:i] + b[j:] + [placed for placed in a if placed[0] > b[-1][0] + reach and last > b[-1][0]]


def _turned(line: _Line) -> _Line:
    characters = [(-place, c) for place, c in line.characters]
    return replace(line, characters=characters if characters[0][0] <= characters[-1][0] else characters[::-1])


def _join(old: _Line, new: _Line) -> _Line | None:
    """Both as one line, if the new is the old read again, typed further or moved on."""
    seconds = new.first_seen - old.last_seen
    velocity = old.velocity if any(old.velocity) else new.velocity
    then = old.strip.moved(velocity[0] * seconds, velocity[1] * seconds)
    ticker = abs(new.strip.project(*velocity)[0]) > new.strip.height / 2
    if new.start - old.end > BLINK or old.frame != new.frame or not 0.6 < then.height / new.first.height < 1.6:
        return None
    if new.first.gap(then) > (0.5 * new.strip.height if ticker else 0):
        return None
    shift = new.first.offset(then)[0]
    characters = (_spliced if ticker else _reconciled)(old, new, shift)
    if not characters:
        return None
    whole = new.first.joined(then)
    along = new.first.offset(whole)[0]
    strip = new.strip.slid(along)._replace(length=whole.length)
    first = old.first.slid(along - shift)._replace(length=whole.length)
    characters = [(place - along, c) for place, c in characters]
    if new.last_seen < old.last_seen:
        strip = old.strip.slid(along - shift)._replace(length=whole.length)
    velocity = new.velocity if any(new.velocity) else old.velocity
    return _Line(
        min(old.start, new.start),
        max(old.end, new.end),
        old.first_seen,
        max(old.last_seen, new.last_seen),
        strip,
        first,
        new.frame,
        velocity,
        characters,
    )


def _items(line: _Line) -> Iterator[list[Character]]:
    """A ticker's items, or the whole of any other line."""
    inked = [(place, index) for index, (place, c) in enumerate(line.characters) if c.text != " "]
    ticker = abs(line.strip.project(*line.velocity)[0]) > line.strip.height / 2
    cuts = [(i + 1, j) for (p, i), (q, j) in pairwise(inked) if ticker and abs(q - p) > TICKER_GAP * line.strip.height]
    starts, ends = [inked[0][1], *(j for _, j in cuts)], [*(i for i, _ in cuts), inked[-1][1] + 1]
    for start, end in zip(starts, ends, strict=True):
        yield [character for _, character in line.characters[start:end]]


def _on_screen(character: Character, line: _Line) -> tuple[float, float]:
    """When a character that keeps the line's velocity enters and leaves the frame."""
    enters, leaves = -math.inf, math.inf
    box, frame = character.box, line.frame
    for speed, low, high in zip(
        line.velocity, (-box.right, -box.bottom), (frame.width - box.x, frame.height - box.y), strict=True
    ):
        if abs(speed) > line.strip.height / 2:
            first, last = sorted((low / speed, high / speed))
            enters, leaves = max(enters, character.time + first), min(leaves, character.time + last)
    return enters, leaves


def _captions(line: _Line, stream: int) -> Iterator[Caption]:
    items = list(_items(line))
    for characters in items:
        confidences = [c.confidence for c in characters if c.text.isalnum()]
        start, end = line.start, line.end
        if len(items) > 1:
            spans = [_on_screen(c, line) for c in (characters[0], characters[-1])]
            start, end = max(start, min(s[0] for s in spans)), min(end, max(s[1] for s in spans))
        if confidences:
            yield Caption(
                text="".join(c.text for c in characters),
                start=round(start, 3),
                end=round(end, 3),
                box=Box.around(c.box for c in characters).within(line.frame),
                confidence=round(sum(confidences) / len(confidences), 3),
                characters=tuple(characters),
                velocity=(round(line.velocity[0], 1), round(line.velocity[1], 1)),
                stream=stream,
            )


def assemble(tracks: Iterable[Track], stream: int) -> Iterator[Caption | Unread]:
    """Tracks come in the order in which they ended."""
    lines: list[_Line] = []
    for track in tracks:
        if track.foreign:
            yield Unread(track.start, track.end, track.time, track.origin.box.within(track.frame), stream)
        elif track.text.legible:
            lines.append(_line(track))
    lines.sort(key=lambda line: line.start)
    showing: list[_Line] = []
    for line in lines:
        for old in showing[::-1]:
            if old.end < line.start - BLINK - 30:
                showing.remove(old)
                yield from _captions(old, stream)
            elif joined := _join(old, line):
                showing.remove(old)
                line = joined
        showing.append(line)
    for line in showing:
        yield from _captions(line, stream)
