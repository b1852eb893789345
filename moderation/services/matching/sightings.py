"""Tells which detections are of the same thing: within one reading, by two methods, or in two readings."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import product

from captions.geometry import Box
from captions.matching import PATTERNS
from moderation.models import Detection, Part

# Two readings of one video can place the same caption a few frames apart.
SAME_MOMENT_SECONDS = 0.5
# A word of a ticker is timed from where it was read, and may have been crossing the picture for this long by then.
CROSSING_SECONDS = 15
BUCKET_SECONDS = 60  # Only detections of the same minute are compared, so that a film costs no more than its length.
# A line that comes back this often, each time within this many seconds, is one detection: a run.
SHORTEST_RUN, RUN_GAP_SECONDS = 3, 2
# The share of characters that two readings of such a line have in common, at the least.
MIN_SIMILARITY = 0.6


def method(detection: Detection) -> str:
    return str(detection.parts[0].get("method", ""))


def joined(found: list[Detection]) -> list[Detection]:
    """Makes one detection of each run, such as the many sightings of a bouncing watermark."""
    runs: list[list[Detection]] = []
    ends: list[float] = []
    current: dict[tuple[str, str, str, int], list[int]] = defaultdict(list)
    for detection in sorted(found, key=lambda d: d.start):
        numbers = current[detection.key, detection.value, method(detection), detection.parts[0]["stream"]]
        numbers[:] = [n for n in numbers if detection.start <= ends[n] + RUN_GAP_SECONDS]
        same_line = (n for n in numbers if _similar(runs[n][0], detection) or _similar(runs[n][-1], detection))
        if (number := next(same_line, None)) is None:
            numbers.append(len(runs))
            runs.append([detection])
            ends.append(detection.end)
        else:
            runs[number].append(detection)
            ends[number] = max(ends[number], detection.end)
    return [detection for run in runs for detection in ([_as_one(run)] if len(run) >= SHORTEST_RUN else run)]


def _as_one(run: list[Detection]) -> Detection:
    surest = min(run, key=lambda d: (d.only_recorded, d.likely, len(d.reasons)))
    surest.matched_keys = sorted({key for d in run for key in d.matched_keys})
    surest.start, surest.end, surest.appearances = run[0].start, max(d.end for d in run), len(run)
    return surest


def _similar(one: Detection, other: Detection) -> bool:
    return one.text == other.text or SequenceMatcher(None, one.text, other.text).ratio() >= MIN_SIMILARITY


def paired(before: list[Detection], found: list[Detection]) -> list[tuple[Detection | None, Detection]]:
    """Each sighting in `found` once, however many methods saw it, after the one of `before` that it is."""
    pairs: list[tuple[Detection | None, Detection]] = []
    unseen, rest = defaultdict(list), []
    for old in sorted(before, key=lambda d: not d.verdict):
        unseen[_identity(old)].append(old)
    for detection in sorted(found, key=lambda d: d.start):
        twins = unseen[_identity(detection)]
        if twin := next((old for old in twins if abs(old.start - detection.start) <= SAME_MOMENT_SECONDS), None):
            twins.remove(twin)
            pairs.append((twin, detection))
        else:
            rest.append(detection)

    # The rest were read differently this time, or by another method, or are new.
    olds = _TimeIndex(old for twins in unseen.values() for old in twins)
    known = _TimeIndex(detection for pair in pairs for detection in pair if detection)
    taken = set()
    # First those that can keep an old detection alive, then the surest, then those of the usual reading.
    for detection in sorted(rest, key=lambda d: (not any(olds.same_as(d)), d.likely, method(d))):
        free = [old for old in olds.same_as(detection) if old.pk not in taken]
        twin = min(free, key=lambda old: abs(old.start - detection.start), default=None)
        if twin or all(method(other) == method(detection) for other in known.same_as(detection)):
            pairs.append((twin, detection))
            known.add(detection)
            taken.add(twin and twin.pk)
    return pairs


def _identity(detection: Detection) -> tuple[object, ...]:
    """Without the term, so that a hit keeps its verdict when another listed spelling takes its place."""
    patterns = [pattern for pattern in PATTERNS if pattern in detection.key]
    return *patterns, method(detection), *((part["text"], *part["span"]) for part in detection.parts)


class _TimeIndex:
    def __init__(self, detections: Iterable[Detection]) -> None:
        self._buckets: dict[tuple[str, int], list[Detection]] = defaultdict(list)
        for detection in detections:
            self.add(detection)

    def _buckets_of(self, detection: Detection) -> Iterator[list[Detection]]:
        for minute in range(int(_start(detection) // BUCKET_SECONDS), int(detection.end // BUCKET_SECONDS) + 1):
            yield self._buckets[detection.key, minute]

    def add(self, detection: Detection) -> None:
        for bucket in self._buckets_of(detection):
            bucket.append(detection)

    def same_as(self, detection: Detection) -> Iterator[Detection]:
        """The same term at the same time and place. A run has no one place, and is known by its text."""
        for other in (other for bucket in self._buckets_of(detection) for other in bucket):
            if _start(other) >= detection.end or _start(detection) >= other.end:
                continue
            if other.value and other.value != detection.value:
                continue
            if other.appearances > 1 or detection.appearances > 1:
                same = _similar(other, detection)
            else:
                same = any(_same_place(*parts) for parts in product(other.parts, detection.parts))
            if same:
                yield other


def _start(detection: Detection) -> float:
    return detection.start - CROSSING_SECONDS * any(part.get("moving") for part in detection.parts)


def _same_place(one: Part, other: Part) -> bool:
    if not one["box"] or not other["box"] or one["stream"] != other["stream"]:
        return False
    common = Box(*one["box"]).intersection(Box(*other["box"]))
    # Two sights of a moving line share only its row or its column.
    return bool(common.width or common.height) if one.get("moving") or other.get("moving") else bool(common.area)
