"""What the API takes and gives about videos. These descriptions are its reference."""

from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from moderation.api.shapes import Page
from moderation.models import Category, ListAction, ScanStatus, State

Box = Annotated[list[int], Field(description="[x, y, width, height], in pixels of the picture as shown.")]
SeverityName = Literal["low", "medium", "high"]


class Stretch(BaseModel):
    start: float = Field(description="Seconds from the first frame.")
    end: float


class Detection(Stretch):
    term: str
    text: str = Field(description="The lines that hold the term.")
    value: str | None = Field(description="The plain form of a phone number, link, address, account or QR payload.")
    box: Box | None = Field(description="Null for a line of a subtitle track.")
    list: str
    category: Category | None
    action: ListAction = Field(description="A hit with `record` does not flag the video.")
    severity: SeverityName
    likely: bool = Field(description="The match is not certain, as when a character may be misread.")
    appearances: int = Field(description="More than 1 for a line that keeps coming back, such as a watermark.")
    verdict: Literal["violation", "cleared"] | None
    false_match: bool


class Detections(Page):
    items: list[Detection]


class Copy(BaseModel):
    id: UUID
    decision: Literal["violation", "cleared", "escalated"] | None


class Post(BaseModel):
    """What the sender said of one upload."""

    reference: str | None
    account: str | None
    title: str | None
    link: str | None


class Video(Post):
    """`account`, `title` and `link` are those of the upload just sent or asked for, and else of the latest."""

    id: UUID = Field(description="The same bytes have the same id, whoever sends them, but see `same_as`.")
    same_as: UUID | None = Field(
        description="If this `id` was given to an upload by address whose bytes the site had already: the video's "
        "own id. Both ids go on working. The uploader role sees it only if it was given that id too."
    )
    version: int = Field(description="Rises with each change of the result. Keep the report with the highest.")
    scan: ScanStatus
    flagged: bool = Field(description="False is no verdict while `scan` is queued or scanning.")
    decision: Literal["violation", "cleared", "escalated"] | None = Field(
        description="The decision in force. It is null again after an undo, an appeal, or a new hit in a cleared video."
    )
    reason: Category | None = Field(description="Why it is a violation.")
    state: State = Field(description="Publish only a video that is `clean` or `cleared`.")
    problem: str | None = Field(description="Why not all of the video was read.")
    detections: list[Detection] = Field(description="At most 100. Always empty for the uploader role.")
    more_detections: int = Field(description="How many more there are. `GET /videos/{id}/detections` gives all.")
    unread: list[Stretch] = Field(description="Text in a script that was not read. Always empty for the uploader role.")
    reference: str | None = Field(description="The one just sent or asked for, and else the latest.")
    references: list[str] = Field(description="Those of the latest 100 uploads that the token may see.")
    posts: list[Post] = Field(description="The latest 20 different ones that the token may see.")
    name: str
    similar: list[Copy] = Field(
        description="At most 20 copies, decided ones first. The uploader role sees only those that it sent. "
        "A change here alone does not raise `version`."
    )
    sha256: str | None = Field(description="Null until a video that was sent by address is fetched, as is its size.")
    size: int | None
    duration: float | None
    width: int | None
    height: int | None


class Videos(Page):
    items: list[Video]


class Upload(Post):
    name: str
    sender: str
    created: datetime


class Uploads(Page):
    items: list[Upload]
