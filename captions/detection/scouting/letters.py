"""Shrinks the detector's outline to the letters in it. The outline has a margin, which only reading needs."""

import cv2
import numpy as np

from captions.video.pictures.picture import Picture, Strip

STRONG = 0.4  # Share of the strongest edge in the middle rows from which an edge belongs to a letter.
MIN_ROW = 0.045  # Share of the fullest row's edges that a row needs. Ascenders alone give about this much.
MIN_HEIGHT = 0.45  # Share of the outline's height. Letters that seem lower were not found.
RIM = 0.02  # Letter heights added on each side, for a rim that is too close to the footage's colour to show.
MAX_END = 0.5  # Outline heights that may be cut off an end. Punctuation there can be too faint to be found.


def letters_in(picture: Picture, strip: Strip) -> Strip | None:
    """The rectangle around the letters of a level line, from the projections of its strong edges."""
    box = strip.box.intersection(picture.box)
    if strip.angle or min(box.width, box.height) < 4:
        return None
    luma = picture.planes[0][box.slices]
    steps = cv2.absdiff(luma[:, 2:], luma[:, :-2])
    middle = box.height // 2
    edges = steps > STRONG * float(steps[middle // 2 : middle + middle // 2 + 1].max())
    counts = np.count_nonzero(edges, axis=1)
    empty = np.flatnonzero(counts <= MIN_ROW * counts.max())
    top, bottom = int(empty[empty < middle].max(initial=-1)) + 1, int(empty[empty > middle].min(initial=box.height))
    columns = np.flatnonzero(edges[top:bottom].any(0))
    if bottom - top < MIN_HEIGHT * box.height or not len(columns):
        return None
    most = MAX_END * strip.height
    left, right = min(int(columns[0]) + 1, most), max(int(columns[-1]) + 2, box.width - most)
    letters = Strip(box.x + (left + right) / 2, box.y + (top + bottom) / 2, right - left, bottom - top)
    return letters.grown_by_heights(RIM, RIM)
