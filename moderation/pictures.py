"""Evidence pictures, cut from the video by seeking, so that a hit found long after the scan gets them too."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path

import cv2
from cv2.typing import MatLike
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from captions.caption import Box
from captions.video import VideoError, frame_at
from moderation.models import Detection, Part, Video

# The longest side in pixels: twice what the pages show, for dense screens.
SIDES = {"thumb": 320, "frame": 1280, "crop": 960}
BOX_COLOUR = (60, 60, 255)  # Red, in BGR.
# The pictures that a moderator sees without scrolling are cut ahead; the rest, when a page asks for them.
TERMS_CUT_AHEAD = 4


def picture(video: Video, part: Part | None, kind: str) -> str:
    """Where in the storage the picture of a part lies, or with None that of the video as a whole."""
    part = part or Part(text="", span=[0, 0], time=0.0, box=None, stream=0)
    digest = hashlib.sha256(json.dumps([part["stream"], part["time"], part["box"]]).encode()).hexdigest()[:16]
    paths = {name: f"{video.folder}/{digest}-{name}.jpg" for name in SIDES}
    if not default_storage.exists(paths[kind]):
        frame = frame_at(Path(video.file.path), part["time"], part["stream"])
        for name, path in paths.items():
            image = _draw(frame, Box(*part["box"]) if part["box"] else None, name)
            saved = default_storage.save(
                path, ContentFile(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes())
            )
            if saved != path:  # Another request was quicker.
                default_storage.delete(saved)
    return paths[kind]


def _draw(frame: MatLike, box: Box | None, kind: str) -> MatLike:
    view = Box(0, 0, frame.shape[1], frame.shape[0])
    largest_scale = 1.0
    if box and kind == "crop" and box.within(view).area:
        letter = min(box.width, box.height)
        view, largest_scale = box.grown(2 * letter, 0.5 * letter).within(view), 4.0
    scale = min(SIDES[kind] / max(view.width, view.height), largest_scale)
    size = max(1, round(view.width * scale)), max(1, round(view.height * scale))
    interpolation = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    image = cv2.resize(frame[view.y : view.bottom, view.x : view.right], size, interpolation=interpolation)
    if box:
        line = max(2, max(size) // 250)
        outline = Box(*(round(value * scale) for value in box.moved(-view.x, -view.y)))
        outline = outline.grown(line + 0.12 * min(outline.width, outline.height), line)  # Clear of the letters.
        # A white rim keeps the box visible on red footage and in greyscale.
        cv2.rectangle(image, outline, (255, 255, 255), line + 2)
        cv2.rectangle(image, outline, BOX_COLOUR, line)
    return image


def cut_ahead(video_id: int) -> None:
    """The job that has a newly flagged video's first pictures ready before anyone opens it."""
    firsts: dict[str, Detection] = {}
    for detection in Detection.objects.filter(video=video_id).select_related("video").order_by("-severity", "start"):
        firsts.setdefault(detection.term, detection)
    for detection in list(firsts.values())[:TERMS_CUT_AHEAD]:
        with suppress(VideoError):  # The page will say that there is no picture.
            picture(detection.video, detection.parts[0], "frame")
