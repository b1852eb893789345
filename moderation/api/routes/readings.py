"""What was read in a video, and having it read again."""

from enum import StrEnum
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja.responses import Status
from ninja.router import Router
from pydantic import BaseModel, Field

from captions.pipeline.recipe import METHODS
from moderation.api.auth import MODERATOR, Call
from moderation.api.shapes import Input, answers
from moderation.api.video_shapes import Box, Stretch
from moderation.models import ScanStatus, Video
from moderation.models.content.uploads import by_id
from moderation.services.matching import repeats
from moderation.services.scans import rereading

router = Router(tags=["Captions"], auth=MODERATOR)
Method = StrEnum("Method", METHODS)  # type: ignore[misc]


class Caption(Stretch):
    text: str
    box: Box | None = Field(description="Null for a line of a subtitle track.")
    confidence: float
    code: bool = Field(description="The text is the payload of a QR code.")
    method: Method | None = Field(description="The second look that added the line.")


class Captions(BaseModel):
    complete: bool
    captions: list[Caption]


class NewReading(Input):
    method: Method | None = Field(default=None, description="Without one, the scan is done again, thoroughly.")


class ReadingTask(BaseModel):
    method: Method | None = Field(description="Null for the scan itself.")
    status: ScanStatus
    progress: float = Field(description="From 0 to 1.")
    problem: str | None


class Readings(BaseModel):
    items: list[ReadingTask]


def _readings(video: Video) -> object:
    tasks = [(None, video.scan), *((look.method, look) for look in video.looks.order_by("pk"))]
    return {
        "items": [
            {"method": method, "status": task.status, "progress": task.progress, "problem": task.reason or None}
            for method, task in tasks
        ]
    }


@router.get("/{uuid:id}/captions", response=answers(200, Captions))
def get_captions(request: Call, id: UUID) -> object:
    """Every line of text, in the order of its start. A line that several methods read is given once."""
    video = get_object_or_404(by_id(id).select_related("scan"))
    captions = [
        {name: getattr(line, name) for name in ("text", "start", "end", "confidence", "code")}
        | {"box": None if line.subtitle else [line.x, line.y, line.width, line.height], "method": line.method or None}
        for line in repeats.of_video(video)
    ]
    return {"complete": video.scan.status == ScanStatus.COMPLETE, "captions": captions}


@router.get("/{uuid:id}/readings", response=answers(200, Readings))
def list_readings(request: Call, id: UUID) -> object:
    """How far the scan and each second look are."""
    return _readings(get_object_or_404(by_id(id)))


@router.post("/{uuid:id}/readings", response=answers(202, Readings))
def read_again(request: Call, id: UUID, body: NewReading = NewReading()) -> object:  # noqa: B008
    """A second look adds what it finds to the video's captions and detections.

    `song` finds lines by edges and separates the letters by colour. `huang` finds them by texture, with an SVM, and
    `jung` by the directions of strokes, with a small network.
    """
    video = get_object_or_404(by_id(id))
    rereading.request(request.auth, video, body.method or "")
    return Status(202, _readings(video))
