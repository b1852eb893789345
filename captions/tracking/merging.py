"""Makes one text of two readings of the same line."""

from collections.abc import Callable
from difflib import SequenceMatcher
from itertools import product
from statistics import fmean
from typing import NamedTuple

from captions.caption import Character
from captions.recognition.recogniser import LEGIBLE, MOST_RUNNERS_UP, SURE

JITTER = 0.35  # Line heights by which two readings may place the same character.


class Placed(NamedTuple):
    """A character, and how far along its line it stands, in pixels."""

    place: float
    character: Character


def _sureness(part: list[Placed], of: Callable[[list[float]], float] = min) -> float:
    return of([c.confidence for _, c in part if c.text.isalnum()] or [0])


def _confirmed(old: Placed, new: Placed) -> Placed:
    surer = max(new.character, old.character, key=lambda character: character.confidence)
    return Placed(new.place, surer._replace(box=new.character.box, time=new.character.time))


def _over(winner: Placed, loser: Placed) -> Placed:
    won, lost = winner.character, loser.character
    rivals = dict.fromkeys(c for c in lost.text + won.runners_up if c != won.text and c.isalnum())
    return Placed(winner.place, won._replace(runners_up="".join(rivals)[:MOST_RUNNERS_UP]))


def reconciled(old: list[Placed], new: list[Placed], height: float) -> list[Placed] | None:
    """The surer of each pair of characters, and those that only one reading has. None if the line really changed."""
    folded = ([c.text.casefold() for _, c in line] for line in (old, new))
    merged: list[Placed] = []
    drifts: list[float] = []
    exclusive = set()
    for edit, i0, i1, j0, j1 in SequenceMatcher(None, *folded, autojunk=False).get_opcodes():  # type: ignore[call-overload]
        loser, winner = sorted((new[j0:j1], old[i0:i1]), key=_sureness)
        if edit == "equal":
            pairs = list(zip(old[i0:i1], new[j0:j1], strict=True))
            merged += [_confirmed(*pair) for pair in pairs]
            drifts += [abs(a.place - b.place) for a, b in pairs]
        elif edit == "replace":
            weighed = any(c.text in d.runners_up or d.text in c.runners_up for (_, c), (_, d) in product(winner, loser))
            if _sureness(loser) > SURE and not (weighed and len(winner) == len(loser) == 1):
                return None
            merged += map(_over, winner, loser) if len(winner) == len(loser) else winner
        elif _sureness(winner, fmean) > LEGIBLE or all(c.text == " " for _, c in winner + loser):
            merged += winner + loser  # Typed out, wiped, or hidden for a while.
            exclusive |= {edit} if _sureness(winner) > SURE else set()
    alike = 2 * len(drifts) >= min(len(old), len(new)) and sum(drifts) <= JITTER * height * len(drifts)
    return merged if alike and len(exclusive) < 2 else None


def spliced(old: list[Placed], new: list[Placed], height: float) -> list[Placed] | None:
    """Two stretches of a ticker as one. None if they disagree where they overlap."""
    reach = JITTER * height
    front, back = sorted((old, new), key=lambda line: line[0].place)
    ours = [
        i
        for i, (place, c) in enumerate(front)
        if back[0].place - reach < place < back[-1].place + reach and c.text != " "
    ]
    theirs = [j for j, (place, c) in enumerate(back) if place < front[-1].place + reach and c.text != " "]
    texts = [front[i].character.text for i in ours], [back[j].character.text for j in theirs]
    blocks = SequenceMatcher(None, *texts, autojunk=False).get_matching_blocks()
    pairs = [(ours[a + step], theirs[b + step]) for a, b, size in blocks for step in range(size)]
    same = [(i, j) for i, j in pairs if abs(front[i].place - back[j].place) < reach]
    if len(same) < min(len(ours), len(theirs)) / 2 - 1:
        return None
    if not same:  # A character at the border of the frame is cut in half, so the longer stretch is believed.
        kept, rest = sorted((old, new), key=len, reverse=True)
        return sorted(kept + [p for p in rest if not kept[0].place - reach < p.place < kept[-1].place + reach])

    def both(better: list[Placed], other: list[Placed]) -> list[Placed]:
        return reconciled(other, better, height) or better

    # Each is trusted more on its own side, where it saw the characters far from the border.
    (i0, j0), (i, j), (i1, j1) = same[0], same[len(same) // 2], same[-1]
    tail = max(back[j1:], front[i1:], key=lambda rest: rest[-1].place)
    return front[:i0] + both(front[i0:i], back[j0:j]) + both(back[j:j1], front[i:i1]) + tail
