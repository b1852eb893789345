"""Makes one text of two readings of the same line.

The readings are aligned with difflib. For a still line, the surer character wins each difference, and two sure ones
that differ mean that the line has changed. For a ticker, the two parts are aligned where they overlap and joined there.
"""

from collections.abc import Callable
from difflib import SequenceMatcher
from statistics import fmean
from typing import NamedTuple

from captions.caption import Character
from captions.recognition.ctc import MAX_RUNNERS_UP, SURE
from captions.recognition.recogniser import LEGIBLE

MAX_DRIFT = 0.35  # Line heights by which two readings may place the same character.


class Placed(NamedTuple):
    """A character, and how far along its line it stands, in pixels."""

    place: float
    character: Character


def _confidence(part: list[Placed], of: Callable[[list[float]], float] = min) -> float:
    return of([c.confidence for _, c in part if c.text.isalnum()] or [0])


def _confirmed(old: Placed, new: Placed) -> Placed:
    surer = max(new.character, old.character, key=lambda character: character.confidence)
    return Placed(new.place, surer._replace(box=new.character.box, time=new.character.time))


def _with_runner_up(winner: Placed, loser: Placed) -> Placed:
    won, lost = winner.character, loser.character
    rivals = dict.fromkeys(c for c in lost.text + won.runners_up if c != won.text and c.isalnum())
    return Placed(winner.place, won._replace(runners_up="".join(rivals)[:MAX_RUNNERS_UP]))


def reconciled(old: list[Placed], new: list[Placed], height: float) -> list[Placed] | None:
    """The surer of each pair of characters, and those that only one reading has. None if the line really changed."""
    folded = ([c.text.casefold() for _, c in line] for line in (old, new))
    merged: list[Placed] = []
    drifts: list[float] = []
    sure_edits = set()  # A line that both lost and gained sure characters has changed.
    for edit, i0, i1, j0, j1 in SequenceMatcher(None, *folded, autojunk=False).get_opcodes():  # type: ignore[call-overload]
        loser, winner = sorted((new[j0:j1], old[i0:i1]), key=_confidence)
        if edit == "equal":
            pairs = list(zip(old[i0:i1], new[j0:j1], strict=True))
            merged += [_confirmed(*pair) for pair in pairs]
            drifts += [abs(before.place - after.place) for before, after in pairs]
        elif edit == "replace":
            a, b = winner[0].character, loser[0].character
            confusable = len(winner) == len(loser) == 1 and (a.text in b.runners_up or b.text in a.runners_up)
            if _confidence(loser) > SURE and not confusable:
                return None
            merged += map(_with_runner_up, winner, loser) if len(winner) == len(loser) else winner
        elif _confidence(winner, fmean) > LEGIBLE or all(c.text == " " for _, c in winner + loser):
            merged += winner + loser  # Typed out, wiped, or hidden for a while.
            if _confidence(winner) > SURE:
                sure_edits.add(edit)
    half_equal = 2 * len(drifts) >= min(len(old), len(new))
    in_place = sum(drifts) <= MAX_DRIFT * height * len(drifts)
    return merged if half_equal and in_place and len(sure_edits) < 2 else None


def spliced(old: list[Placed], new: list[Placed], height: float) -> list[Placed] | None:
    """Two parts of a ticker as one. None if they disagree where they overlap."""
    reach = MAX_DRIFT * height
    front, back = sorted((old, new), key=lambda line: line[0].place)
    start, end = back[0].place - reach, back[-1].place + reach
    in_front = [i for i, (place, c) in enumerate(front) if start < place < end and c.text != " "]
    in_back = [j for j, (place, c) in enumerate(back) if place < front[-1].place + reach and c.text != " "]
    texts = [front[i].character.text for i in in_front], [back[j].character.text for j in in_back]
    blocks = SequenceMatcher(None, *texts, autojunk=False).get_matching_blocks()
    pairs = [(in_front[a + step], in_back[b + step]) for a, b, size in blocks for step in range(size)]
    same = [(i, j) for i, j in pairs if abs(front[i].place - back[j].place) < reach]
    if len(same) < min(len(in_front), len(in_back)) / 2 - 1:
        return None
    if not same:  # A character at the border of the frame is cut in half, so the longer part is trusted.
        kept, rest = sorted((old, new), key=len, reverse=True)
        return sorted(kept + [p for p in rest if not kept[0].place - reach < p.place < kept[-1].place + reach])

    def both(better: list[Placed], other: list[Placed]) -> list[Placed]:
        return reconciled(other, better, height) or better

    # Each is trusted more on its own side, where it saw the characters far from the border.
    (i0, j0), (i, j), (i1, j1) = same[0], same[len(same) // 2], same[-1]
    tail = max(back[j1:], front[i1:], key=lambda rest: rest[-1].place)
    return front[:i0] + both(front[i0:i], back[j0:j]) + both(back[j:j1], front[i:i1]) + tail
