"""Makes one caption of a line that was read several times.

A line on a turning or shaken object is lost and found again, whole or in pieces, and a still one can be outlined in
two ways. Captions that meet in time and place and have letters in common form a group. In each group, the best reading
replaces those that it covers, and keeps their doubtful letters as runners-up. Any other reading stays a caption of its
own, since it could hold a hit.
"""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher

import numpy as np

from captions.caption import Caption, Character
from captions.geometry import Box
from captions.recognition.ctc import MAX_RUNNERS_UP, SURE
from captions.recognition.recogniser import BREAK_EVEN, LEGIBLE

MAX_PAUSE = 1.0  # Seconds for which a passing line may be lost.
BRIEF = 0.45  # Seconds up to which a line was sampled too seldom to tell whether it moves.
REACH, REACH_A_SECOND = 0.5, 6  # Line heights between where a passing line is lost and where it is found.
MAX_ZOOM = 2.5  # Times that it may have grown or shrunk by then.
SAME_PLACE = 0.5  # Share of the smaller box that two outlines of one line have in common.
MIN_COMMON = 0.6  # Share of the shorter reading's letters that the other has too, in runs of two or more.
MIN_PIECE = 3  # Letters. Fewer are found in many a line by chance.


def _letters(caption: Caption) -> list[Character]:
    return [character for character in caption.characters if character.text.isalnum()]


def _aligned(a: list[Character], b: list[Character]) -> SequenceMatcher[str]:
    return SequenceMatcher(None, [c.text.casefold() for c in a], [c.text.casefold() for c in b], autojunk=False)


def _box_at(caption: Caption, time: float) -> Box:
    seen = caption.locate(0, len(caption.text))
    return seen.box.moved(*(speed * (time - seen.time) for speed in caption.velocity))


def _line_height(caption: Caption) -> int:
    return max(caption.characters[0].box[2:])


def _is_passing(caption: Caption) -> bool:
    return any(caption.velocity) or caption.end - caption.start < BRIEF


def _meet(early: Caption, late: Caption) -> bool:
    """Whether they can be one line. Two that stand still one after the other are two captions."""
    pause = late.start - early.end
    passing = _is_passing(early) or _is_passing(late)
    if pause >= 0 and not passing:
        return False
    a, b = _box_at(early, min(early.end, late.start)), _box_at(late, late.start)
    if pause < -BRIEF / 2:
        return a.intersection(b).area > SAME_PLACE * min(a.area, b.area)
    low, high = sorted(map(_line_height, (early, late)))
    reach = (REACH + REACH_A_SECOND * max(0, pause)) * low
    return high < MAX_ZOOM * low and a.grown(reach, reach).intersection(b).area > 0


def _are_alike(a: list[Character], b: list[Character]) -> bool:
    common = sum(block.size for block in _aligned(a, b).get_matching_blocks() if block.size >= min(2, len(a)))
    return common >= max(MIN_COMMON * min(len(a), len(b)), min(MIN_PIECE, max(len(a), len(b))))


def _candidates(captions: list[Caption]) -> Iterator[tuple[int, int]]:
    """The pairs that are near enough to be compared. The captions are in order of their start."""
    boxes = []
    for caption in captions:
        path = Box.around(_box_at(caption, time) for time in (caption.start, caption.end))
        reach = _line_height(caption) * (REACH + REACH_A_SECOND * MAX_PAUSE) if _is_passing(caption) else 0
        boxes.append(path.grown(reach, reach))
    left, top, right, bottom = np.array([(box.x, box.y, box.right, box.bottom) for box in boxes]).reshape(-1, 4).T
    starts = np.array([caption.start for caption in captions])
    for early, (caption, box) in enumerate(zip(captions, boxes, strict=True)):
        later = slice(early + 1, np.searchsorted(starts, caption.end + MAX_PAUSE, "right"))
        near = (left[later] < box.right) & (right[later] > box.x) & (top[later] < box.bottom) & (bottom[later] > box.y)
        yield from ((early, early + 1 + int(index)) for index in np.flatnonzero(near))


def _groups(captions: list[Caption]) -> list[list[Caption]]:
    letters = [_letters(caption) for caption in captions]
    group_of = [{index} for index in range(len(captions))]
    for early, late in _candidates(captions):
        apart = late not in group_of[early]
        if apart and _meet(captions[early], captions[late]) and _are_alike(letters[early], letters[late]):
            small, large = sorted((group_of[early], group_of[late]), key=len)
            large |= small
            for index in small:
                group_of[index] = large
    groups = {id(group): group for group in group_of}.values()
    return [[captions[index] for index in sorted(group)] for group in groups]


def _is_doubtful(letters: list[Character]) -> bool:
    return any(letter.confidence < SURE for letter in letters)


def _surer(ours: Character, theirs: Character) -> Character:
    """The surer of two readings of a letter, in the place of ours, with the other as its first runner-up."""
    loser, winner = sorted((theirs, ours), key=lambda letter: letter.confidence)
    rivals = [c for c in dict.fromkeys(loser.text + winner.runners_up + loser.runners_up) if c != winner.text]
    return winner._replace(box=ours.box, time=ours.time, runners_up="".join(rivals[:MAX_RUNNERS_UP]))


def _combined(best: Caption, other: Caption) -> Caption | None:
    """The best reading with the other's times and doubtful letters. None if the other says something more."""
    ours, theirs = _letters(best), _letters(other)
    if not _are_alike(ours, theirs):
        return None
    changed: dict[Character, Character] = {}
    for edit, i0, i1, j0, j1 in _aligned(ours, theirs).get_opcodes():
        our_part, their_part = ours[i0:i1], theirs[j0:j1]
        if edit == "equal":
            changed |= {a: _surer(a, b) for a, b in zip(our_part, their_part, strict=True) if a.text == b.text}
            continue
        if j0 == 0:  # The other may be a piece, which starts later or ends sooner.
            our_part = our_part[max(0, len(our_part) - len(their_part)) :]
        elif j1 == len(theirs):
            our_part = our_part[: len(their_part)]
        if len(our_part) == len(their_part) == 1 and _is_doubtful(our_part + their_part):
            changed[our_part[0]] = _surer(our_part[0], their_part[0])
            continue
        says_more = any(letter.confidence > LEGIBLE for letter in their_part)
        if says_more or (our_part and not _is_doubtful(our_part + theirs)):
            return None
    characters = tuple(changed.get(character, character) for character in best.characters)
    start, end = min(best.start, other.start), max(best.end, other.end)
    return replace(best, text="".join(c.text for c in characters), start=start, end=end, characters=characters)


def _rank(caption: Caption) -> tuple[float, float]:
    """Each sure letter counts. Of two readings that are as good, the one that lasted has the better outline."""
    return round(sum(letter.confidence - BREAK_EVEN for letter in _letters(caption)), 1), caption.end - caption.start


def without_repeats(captions: list[Caption]) -> list[Caption]:
    """The captions of one stream, with each line only once."""
    result = []
    for group in _groups(sorted(captions, key=lambda caption: caption.start)):
        kept: list[Caption] = []
        for caption in sorted(group, key=_rank, reverse=True):
            for index, best in enumerate(kept):
                if both := _combined(best, caption):
                    kept[index] = both
                    break
            else:
                kept.append(caption)
        result += kept
    return result
