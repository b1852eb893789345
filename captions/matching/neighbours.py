"""Which lines of a video may continue each line: the next on screen, and the next in time."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from math import hypot

from captions.geometry import Box
from captions.matching.values import Line

# In seconds. The times of captions come from sampled frames, so ones that follow each other may seem to overlap.
JITTER = 0.2
# In seconds. After a longer pause, a caption does not continue the one before it.
MAX_PAUSE = 1.5
# In heights of a box, which fits its letters: the room between two lines of a block, and between two pieces of a line.
MAX_LEADING = 2.3
MAX_WORD_GAP = 3.6
# As a ratio of heights. A line much larger or smaller belongs to another block.
MAX_SIZE_RATIO = 2.5
# As height over width. A slimmer line is written from top to bottom.
MIN_COLUMN_RATIO = 1.5


def together(one: tuple[float, float], other: tuple[float, float]) -> bool:
    """Whether two stretches of time, as start and end, are on screen at once."""
    overlap = min(one[1], other[1]) - max(one[0], other[0])
    return overlap > JITTER or overlap >= min(one[1] - one[0], other[1] - other[0])


def neighbours(lines: Sequence[Line]) -> tuple[dict[int, list[int]], dict[int, list[int]]]:
    """For each line by index, those that continue it on screen, and those that take its place."""
    beside: defaultdict[int, list[int]] = defaultdict(list)
    after = {}
    times = [(line.start, line.end) for line in lines]
    boxes = [line.box for line in lines]
    # A single narrow letter, such as I, is as slim as a column.
    is_column = [len(line.text) > 1 and line.box.height > MIN_COLUMN_RATIO * line.box.width for line in lines]
    streams: defaultdict[int, list[int]] = defaultdict(list)
    for number in sorted(range(len(lines)), key=times.__getitem__):
        if not lines[number].code:
            streams[lines[number].stream].append(number)
    for order in streams.values():
        starts = [times[number][0] for number in order]
        shown: list[int] = []
        for number in order:
            start, end = time = times[number]
            box = boxes[number]
            shown = [other for other in shown if times[other][1] >= start]
            for other in shown:
                if together(time, times[other]):
                    continues = _continues_column if is_column[number] or is_column[other] else _continues_row
                    if continues(box, boxes[other]):
                        beside[number].append(other)
                    if continues(boxes[other], box):
                        beside[other].append(number)
            shown.append(number)
            following = order[bisect_left(starts, end - JITTER) : bisect_right(starts, end + MAX_PAUSE)]
            following = [other for other in following if times[other][0] > start and not together(time, times[other])]
            if following:
                soonest = times[min(following, key=lambda other: _distance(box, boxes[other]))][0]
                following = [other for other in following if abs(times[other][0] - soonest) <= JITTER]
                # Two, as the last line of a block is as near to the next block's second line as to its first.
                after[number] = sorted(following, key=lambda other: _distance(box, boxes[other]))[:2]
    return beside, after


def _distance(one: Box, other: Box) -> float:
    return hypot(max(0, one.x - other.right, other.x - one.right), max(0, one.y - other.bottom, other.y - one.bottom))


def _continues_column(first: Box, second: Box) -> bool:
    """Columns run from right to left by tradition, and from left to right in many adverts."""
    x, y, width, height = first
    next_x, next_y, next_width, next_height = second
    turned = Box(next_y, next_x, next_height, next_width)
    mirrored = Box(next_y, 2 * x + width - next_x - next_width, next_height, next_width)
    return any(_continues_row(Box(y, x, height, width), other) for other in (turned, mirrored))


def _continues_row(first: Box, second: Box) -> bool:
    x, y, width, height = first
    next_x, next_y, next_width, next_height = second
    down = next_y - y - height
    if down > MAX_LEADING * height or max(height, next_height) > MAX_SIZE_RATIO * min(height, next_height):
        return False
    if down > -height / 2:
        return next_x < x + width + height and x < next_x + next_width + height
    return abs(next_y - y) < height / 2 and -height / 2 < next_x - x - width < MAX_WORD_GAP * height
