"""The parts of a frame that the detector is shown."""

from functools import reduce
from typing import NamedTuple

from captions.geometry import Box
from captions.video.picture import Strip


class Region(NamedTuple):
    """A place that may hold lines of about this height in pixels. `line` is a level one that the scout is sure of."""

    box: Box
    text_height: float
    line: Strip | None = None


def around(strip: Strip) -> Region:
    return Region(strip.grown(0, -0.15 * strip.height).box, 0.7 * strip.height)


def completed(strips: list[Strip], line: Strip) -> list[Strip]:
    """The detector gives up on very faint text sooner than the scout and the recogniser do."""
    row = [strip for strip in strips if line.gap(strip) < 0 and strip.height < 1.6 * line.height]
    if not any(strip.box.intersection(line.box).area > line.box.area / 4 for strip in strips if strip not in row):
        if not row:
            return [*strips, line]
        longest = max(row, key=lambda strip: strip.length)
        if longest.joined(line).length > longest.length + 2 * line.height:
            return [*(strip for strip in strips if strip not in row), reduce(Strip.joined, [*row, line], longest)]
    return strips


def _continues(strip: Strip, region: Region) -> bool:
    row = strip.grown(strip.height, -0.4 * strip.height).box
    return row.intersection(region.box).area > 0 and 0.4 < region.text_height / strip.height < 1.3


def padded(region: Region, lines: list[Strip], frame: Box) -> Region:
    """With room for the detector, and for the whole of any line that these may be further words of."""
    box = Box.around([region.box, *(line.box for line in lines if _continues(line, region))])
    height = region.text_height
    dx, dy = (0.7, 1.2) if box.height > 2 * max(box.width, height) else (1.2, 0.7)
    return region._replace(box=box.grown(dx * height + 4, dy * height + 4).intersection(frame))


def merged(regions: list[Region]) -> list[Region]:
    """Regions that overlap become one, unless their text differs much in size or most of the whole would be waste."""
    merged: list[Region] = []
    for region in regions:
        for other in list(merged):
            both = Box.around((region.box, other.box))
            small, large = sorted((region.text_height, other.text_height))
            if (
                region.box.intersection(other.box).area
                and large < 2 * small
                and both.area < 1.5 * (region.box.area + other.box.area)
            ):
                merged.remove(other)
                region = max(region, other, key=lambda r: r.box.area)._replace(box=both)
        merged.append(region)
    return merged
