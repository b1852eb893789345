"""Cuts one frame from a stored video, and marks a place in it. This runs in a child that can be killed."""

import cv2
from cv2.typing import MatLike

from captions.geometry import Box
from captions.video.seeking import frame_at
from moderation import storage

# Of a screenshot that is more times as long as it is wide, only the part around the box is shown.
LONGEST_RATIO = 3
# The longest side in pixels: twice what the pages show, for dense screens.
SIDES = {"thumb": 320, "frame": 1280, "crop": 960}
CROP_ENLARGEMENT = 4  # At most. Beyond this, small letters only get blurrier.
BOX_COLOUR = (60, 60, 255)  # Red, in BGR.
JPEG = [cv2.IMWRITE_JPEG_QUALITY, 85]


def cut(name: str, time: float, stream: int, box: Box | None) -> dict[str, bytes]:
    """A JPEG file of each kind."""
    with storage.open(name) as file:
        frame = frame_at(file, time, stream)
    return {kind: cv2.imencode(".jpg", _draw(frame, box, kind), JPEG)[1].tobytes() for kind in SIDES}


def _draw(frame: MatLike, box: Box | None, kind: str) -> MatLike:
    view, largest_scale = Box.of(frame), 1
    if box and box.intersection(view).area:
        short, long = sorted([view.width, view.height])
        if kind == "crop":
            letter = min(box.width, box.height)
            view, largest_scale = box.grown(2 * letter, letter / 2).intersection(view), CROP_ENLARGEMENT
        elif long > LONGEST_RATIO * short:
            reach = LONGEST_RATIO * short / 2
            view = box.grown(reach, reach).intersection(view)
    scale = min(SIDES[kind] / max(view.width, view.height), largest_scale)
    size = max(1, round(view.width * scale)), max(1, round(view.height * scale))
    interpolation = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    image = cv2.resize(frame[view.slices], size, interpolation=interpolation)
    if box:
        line = max(2, max(size) // 250)
        outline = Box(*(round(value * scale) for value in box.moved(-view.x, -view.y)))
        outline = outline.grown(line + 0.12 * min(outline.width, outline.height), line)  # Clear of the letters.
        # A white rim keeps the box visible on red footage and in greyscale.
        cv2.rectangle(image, outline, (255, 255, 255), line + 2)
        cv2.rectangle(image, outline, BOX_COLOUR, line)
    return image
