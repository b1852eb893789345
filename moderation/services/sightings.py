"""Tells which of the detections just found in a video are those that it had already."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import product

from captions.geometry import Box
from moderation.models import Detection, Part

# Two readings of one video can place the same caption a few frames apart.
SAME_MOMENT_SECONDS = 0.5
# A word of a ticker is timed from where it was read, and may have been crossing the picture for this long by then.
CROSSING_SECONDS = 15
SHELF_SECONDS = 60  # Only detections of the same minute are compared, so that a film costs no more than its length.


def method(detection: Detection) -> str:
    return str(detection.parts[0].get("method", ""))


def paired(before: list[Detection], found: list[Detection]) -> list[tuple[Detection | None, Detection]]:
    """Each sighting in `found` once, however many methods saw it, after the one of `before` that it is."""
    pairs: list[tuple[Detection | None, Detection]] = []
    unseen, rest = defaultdict(list), []
    for old in before:
        unseen[_identity(old)].append(old)
    for detection in sorted(found, key=lambda d: d.start):
        twins = unseen[_identity(detection)]
        if twin := next((old for old in twins if abs(old.start - detection.start) <= SAME_MOMENT_SECONDS), None):
            twins.remove(twin)
            pairs.append((twin, detection))
        else:
            rest.append(detection)

    olds = _Shelves(old for twins in unseen.values() for old in twins)
    known = _Shelves(detection for pair in pairs for detection in pair if detection)
    taken = set()
    # First those that can keep an old detection alive, then the surest, then those of the usual reading.
    for detection in sorted(rest, key=lambda d: (not any(olds.seen_otherwise(d)), d.likely, method(d))):
        twin = next((old for old in olds.seen_otherwise(detection) if old.pk not in taken), None)
        if twin or not any(known.seen_otherwise(detection)):
            pairs.append((twin, detection))
            known.add(detection)
            taken.add(twin and twin.pk)
    return pairs


def _identity(detection: Detection) -> tuple[object, ...]:
    return detection.term, method(detection), *((part["text"], *part["span"]) for part in detection.parts)


class _Shelves:
    def __init__(self, detections: Iterable[Detection]) -> None:
        self._shelves: dict[tuple[str, int], dict[str, list[Detection]]] = defaultdict(lambda: defaultdict(list))
        for detection in detections:
            self.add(detection)

    def _of(self, detection: Detection) -> Iterator[dict[str, list[Detection]]]:
        for minute in range(int(_start(detection) // SHELF_SECONDS), int(detection.end // SHELF_SECONDS) + 1):
            yield self._shelves[detection.term, minute]

    def add(self, detection: Detection) -> None:
        for shelf in self._of(detection):
            shelf[method(detection)].append(detection)

    def seen_otherwise(self, detection: Detection) -> Iterator[Detection]:
        """The same term at the same time and place, by another method."""
        for shelf in self._of(detection):
            for other in (other for name, others in shelf.items() if name != method(detection) for other in others):
                at_once = _start(other) < detection.end and _start(detection) < other.end
                if at_once and any(_same_place(*parts) for parts in product(other.parts, detection.parts)):
                    yield other


def _start(detection: Detection) -> float:
    return detection.start - CROSSING_SECONDS * any(part.get("moving") for part in detection.parts)


def _same_place(one: Part, other: Part) -> bool:
    if not one["box"] or not other["box"] or one["stream"] != other["stream"]:
        return False
    common = Box(*one["box"]).intersection(Box(*other["box"]))
    # Two sights of a moving line share only its row or its column.
    return bool(common.width or common.height) if one.get("moving") or other.get("moving") else bool(common.area)
