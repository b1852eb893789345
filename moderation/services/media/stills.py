"""Cuts one frame from a stored video, and marks a place in it. This runs in a child that can be killed."""

import cv2
from cv2.typing import MatLike

from captions.geometry import Box
from captions.video.seeking import frame_at
from moderation import storage

# The longest side in pixels: twice what the pages show, for dense screens.
# Of a screenshot that is more times as long as it is wide, only the part around the box is shown.
LONGEST_RATIO = 3
SIDES = {"thumb": 320, "frame": 1280, "crop": 960}
BOX_COLOUR = (60, 60, 255)  # Red, in BGR.
JPEG = [cv2.IMWRITE_JPEG_QUALITY, 85]


def cut(name: str, time: float, stream: int, box: Box | None) -> dict[str, bytes]:
    """A JPEG file of each kind."""
    with storage.open(name) as file:
        frame = frame_at(file, time, stream)
    return {kind: cv2.imencode(".jpg", _draw(frame, box, kind), JPEG)[1].tobytes() for kind in SIDES}


def _draw(frame: MatLike, box: Box | None, kind: str) -> MatLike:
    view = Box.of(frame)
    largest_scale = 1.0
    if box and kind == "crop" and box.intersection(view).area:
        letter = min(box.width, box.height)
        view, largest_scale = box.grown(2 * letter, 0.5 * letter).intersection(view), 4.0
    elif (
        box
        and box.intersection(view).area
        and max(view.width, view.height) > LONGEST_RATIO * min(view.width, view.height)
    ):
        reach = LONGEST_RATIO * min(view.width, view.height) / 2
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
