"""Deciding a video, taking that back, and reopening it on appeal."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Literal
from uuid import UUID

from django.db import transaction
from django.shortcuts import get_object_or_404
from ninja.params import Query
from ninja.router import Router
from pydantic import BaseModel, Field

from moderation.access.problems import Problem
from moderation.api import video_shapes as shapes
from moderation.api.auth import MODERATOR, Call
from moderation.api.routes.videos import report
from moderation.api.shapes import Input, Page, Paging, answers
from moderation.models import Category, Verdict, Video
from moderation.models.content.uploads import by_id
from moderation.services import states
from moderation.services.deciding import review
from moderation.services.matching import rematching
from moderation.webhooks import reports

router = Router(tags=["Decisions"], auth=MODERATOR)
CHANGED = answers(200, shapes.Video, 409)


class Appeal(Input):
    note: str = Field(default="", max_length=2000)
    version: int | None = Field(
        default=None, description="If given, the answer is 409 unless the video is still at it."
    )


class NewDecision(Appeal):
    verdict: Literal["violation", "cleared", "escalated", "flagged"] = Field(
        description="`flagged` puts a video before the moderators that no keyword caught."
    )
    reason: Category | None = Field(default=None, description="For a violation, by default the category of its list.")
    time: float | None = Field(default=None, ge=0, le=1e6, description="The moment that a flag is about, in seconds.")


class Decision(BaseModel):
    verdict: Verdict
    reason: Category | None
    note: str
    by: str
    created: datetime


class Decisions(Page):
    items: list[Decision]


@contextmanager
def _changing(uid: UUID, version: int | None = None) -> Iterator[Video]:
    rematching.catch_up(by_id(uid))
    try:
        with transaction.atomic():
            video = get_object_or_404(reports.load(Video.objects.all()), pk__in=states.lock(by_id(uid)))
            if version not in (None, reports.version(video)):
                raise Problem(409, "stale", f"The video has changed, and is at version {reports.version(video)}.")
            yield video
    except review.Refused as refusal:
        raise Problem(409, "conflict", str(refusal)) from None


@router.get("/{uuid:id}/decisions", response=answers(200, Decisions))
def list_decisions(request: Call, id: UUID, paging: Query[Paging]) -> object:
    """The video's history, newest first."""
    return paging.page(
        get_object_or_404(by_id(id)).decisions.select_related("user"),
        lambda rows: [
            {"verdict": d.verdict, "reason": d.reason or None, "note": d.note, "by": d.by, "created": d.created}
            for d in rows
        ],
    )


@router.post("/{uuid:id}/decisions", response=CHANGED)
def decide(request: Call, id: UUID, body: NewDecision) -> object:
    """Refused while a moderator has the video open. Only the admin role decides an escalated video."""
    with _changing(id, body.version) as video:
        review.decide(request.auth, video.pk, video.version, body.verdict, body.reason or "", body.note, body.time)
    return report(request.auth, id)


@router.post("/{uuid:id}/undo", response=CHANGED)
def undo_decision(request: Call, id: UUID) -> object:
    """Takes back the latest decision, if a token of this name made it."""
    with _changing(id) as video:
        if not video.decision or video.decision.user_id != request.auth.pk:
            raise Problem(409, "conflict", "The video has no decision in force that was made under this name.")
        review.undo(request.auth, video.decision.pk)
    return report(request.auth, id)


@router.post("/{uuid:id}/reopen", response=CHANGED)
def reopen_on_appeal(request: Call, id: UUID, body: Appeal = Appeal()) -> object:  # noqa: B008
    """Puts a decided video before the moderators again. It is flagged until they have decided it anew."""
    with _changing(id, body.version) as video:
        review.decide(request.auth, video.pk, video.version, Verdict.REOPENED, note=body.note)
    return report(request.auth, id)
