"""The parts of a frame that the detector is shown.

The detector costs by the pixel, and needs some footage around a line. So each proposed place is padded, overlapping
places are merged, and a place that turns out to cut a line is enlarged.
"""

from functools import reduce
from typing import NamedTuple

from captions.detection.detector import MAX_HEIGHT_RATIO
from captions.geometry import Box
from captions.video.pictures.picture import Strip

LETTER_HEIGHT, OUTLINE_MARGIN = 0.7, 0.15  # Shares of an outline's height: its letters, and the margin on each side.
PAD_ALONG, PAD_ACROSS, PAD_PIXELS = 1.2, 0.7, 4  # Text heights, plus pixels, of footage that the detector needs.
ROW_MARGIN = 0.4  # Line heights cut off each side of a line, so that only a region on its own row touches it.
SAME_TEXT = (0.4, 1.3)  # A region's text height over a line's height, within which it may continue that line.
MAX_SHARED = 0.25  # Share of a place that other lines may cover, for it to hold a line of its own.
MIN_MISSED = 2  # Line heights that the scout's line must add to the detector's. Its ends are not exact.
MAX_MERGED_AREA = 1.5  # Times the sum of two regions' areas. Beyond that, two passes cost less than one.
CUT_MARGIN = (0.3, -0.05)  # Line heights along and across. A line with less room in its region may be cut.
MAX_CUT_HEIGHT = 4  # Text heights. A taller line is left to the scout's coarser views.
LINE_LENGTH = 1.5  # Line heights from which a cut outline is a line, and not one character.
GROW_LINE, GROW_CHARACTER, GROW_ACROSS = 3, 0.5, 0.4  # Line heights added around it. A line may go on much further.


class Region(NamedTuple):
    """A place that may hold lines of about this height in pixels. `line` is a level one that the scout is sure of."""

    box: Box
    text_height: float
    line: Strip | None = None


def around(strip: Strip) -> Region:
    return Region(strip.grown(0, -OUTLINE_MARGIN * strip.height).box, LETTER_HEIGHT * strip.height)


def completed(strips: list[Strip], line: Strip) -> list[Strip]:
    """The detector's strips, with what it missed of the scout's line. It misses very faint text sooner."""
    row = [strip for strip in strips if line.gap(strip) < 0 and strip.height < MAX_HEIGHT_RATIO * line.height]
    others = [strip for strip in strips if strip not in row]
    if any(strip.box.intersection(line.box).area > MAX_SHARED * line.box.area for strip in others):
        return strips
    if not row:
        return [*strips, line]
    longest = max(row, key=lambda strip: strip.length)
    if longest.joined(line).length > longest.length + MIN_MISSED * line.height:
        return [*others, reduce(Strip.joined, [*row, line], longest)]
    return strips


def _continues(strip: Strip, region: Region) -> bool:
    row = strip.grown_by_heights(1, -ROW_MARGIN).box
    return row.intersection(region.box).area > 0 and SAME_TEXT[0] < region.text_height / strip.height < SAME_TEXT[1]


def padded(region: Region, lines: list[Strip], frame: Box) -> Region:
    """With room for the detector, and for the whole of any line that these may be further words of."""
    box = Box.around([region.box, *(line.box for line in lines if _continues(line, region))])
    height = region.text_height
    is_column = box.height > 2 * max(box.width, height)
    dx, dy = (PAD_ACROSS, PAD_ALONG) if is_column else (PAD_ALONG, PAD_ACROSS)
    return region._replace(box=box.grown(dx * height + PAD_PIXELS, dy * height + PAD_PIXELS).intersection(frame))


def grown_to_hold(region: Region, strips: list[Strip], frame: Box) -> Region | None:
    """The region with room for the rest of the lines that it cuts. None if it cuts none."""
    wider = []
    for strip in strips:
        is_cut = not region.box.holds(strip.grown_by_heights(*CUT_MARGIN).box.intersection(frame))
        if is_cut and strip.height < MAX_CUT_HEIGHT * region.text_height:
            along = GROW_LINE if strip.length > LINE_LENGTH * strip.height else GROW_CHARACTER
            wider.append(strip.grown_by_heights(along, GROW_ACROSS).box)
    return region._replace(box=Box.around([region.box, *wider]).intersection(frame)) if wider else None


def merged(regions: list[Region]) -> list[Region]:
    """Regions that overlap become one, unless one's text is twice as tall or much of the whole would be empty."""
    result: list[Region] = []
    for region in regions:
        for other in list(result):
            both = Box.around((region.box, other.box))
            small, large = sorted((region.text_height, other.text_height))
            compact = both.area < MAX_MERGED_AREA * (region.box.area + other.box.area)
            if region.box.intersection(other.box).area and large < 2 * small and compact:
                result.remove(other)
                region = max(region, other, key=lambda r: r.box.area)._replace(box=both)
        result.append(region)
    return result
