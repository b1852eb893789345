"""Pictures in which a row of upright bars stands for a line of text, so that every place is known to the pixel."""

import numpy as np

from captions.video.pictures.picture import Picture, Strip

FRAME = 0.04  # Seconds.
ROW = Strip(160, 60, 128, 28)  # Around ten bars that have not moved.


def bars(time=0, dx=0, dy=0, shown=range(10), ink=220):
    """A 320 × 120 picture. Bar `i` is 4 pixels wide and 20 tall, and starts at x = 104 + 12 i."""
    luma = np.full((120, 320), 60, np.uint8)
    for index in shown:
        x = 104 + 12 * index + dx
        luma[50 + dy : 70 + dy, x : x + 4] = ink
    grey = np.full((60, 160), 128, np.uint8)
    return Picture([luma, grey, grey], time, FRAME)
