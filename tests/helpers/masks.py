"""Small boolean images, written as text."""

import numpy as np


def picture(*rows):
    return np.array([[cell == "#" for cell in row] for row in rows])
