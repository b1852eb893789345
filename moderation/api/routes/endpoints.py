"""Where webhooks go, and how each one fared."""

import json
from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja.params import Query
from ninja.responses import Status
from ninja.router import Router
from pydantic import AfterValidator, BaseModel, Field

from moderation import webhooks
from moderation.api.auth import Call
from moderation.api.shapes import Input, Page, Paging, answers
from moderation.models import Delivery, Endpoint, Outcome
from moderation.webhooks import outbound

router = Router(tags=["Webhooks"])


def _reachable(url: str) -> str:
    try:
        outbound.check(url)
    except outbound.Unreachable as error:
        raise ValueError(str(error)) from None
    return url


Url = Annotated[str, Field(max_length=2000), AfterValidator(_reachable)]


class NewWebhook(Input):
    url: Url


class WebhookChange(Input):
    url: Url | None = None
    active: bool | None = Field(None, description="While it is false, messages wait.")


class Webhook(BaseModel):
    id: UUID
    url: str
    active: bool
    secret: str = Field(description="For any Standard Webhooks library.")


class Webhooks(Page):
    items: list[Webhook]


class Message(BaseModel):
    type: Literal["video.updated", "video.deleted", "test"]
    timestamp: datetime
    data: dict[str, Any] = Field(description="For `video.updated`, the video as it was then.")


class Attempted(BaseModel):
    id: UUID = Field(description="The `webhook-id` header.")
    outcome: Outcome
    attempts: int
    attempted: datetime | None
    answer: str = Field(description="The last attempt's HTTP status, or why there was none.")
    next_attempt: datetime | None
    message: Message


class Deliveries(Page):
    items: list[Attempted]


def _shown(endpoint: Endpoint) -> dict[str, object]:
    return {"id": endpoint.uid, "url": endpoint.url, "active": endpoint.active, "secret": endpoint.secret}


def _attempted(delivery: Delivery) -> dict[str, object]:
    return {name: getattr(delivery, name) for name in ("outcome", "attempts", "attempted", "answer")} | {
        "id": delivery.uid,
        "next_attempt": delivery.due if delivery.outcome == Outcome.PENDING else None,
        "message": json.loads(delivery.body),
    }


def _endpoint(uid: UUID) -> Endpoint:
    return get_object_or_404(webhooks.listeners(), uid=uid)


@router.get("", response=answers(200, Webhooks))
def list_webhooks(request: Call, paging: Query[Paging]) -> object:
    return paging.page(webhooks.listeners(), lambda rows: [_shown(row) for row in rows], newest_first=False)


@router.post("", response=answers(201, Webhook))
def add_webhook(request: Call, body: NewWebhook) -> object:
    """From now on the address gets a signed `Message` for each change of any video's result."""
    return Status(201, _shown(webhooks.add_endpoint(request.auth, body.url)))


@router.get("/{uuid:id}", response=answers(200, Webhook))
def get_webhook(request: Call, id: UUID) -> object:
    return _shown(_endpoint(id))


@router.patch("/{uuid:id}", response=answers(200, Webhook))
def change_webhook(request: Call, id: UUID, body: WebhookChange) -> object:
    endpoint = _endpoint(id)
    webhooks.change_endpoint(request.auth, endpoint, **body.model_dump(exclude_none=True))
    return _shown(endpoint)


@router.delete("/{uuid:id}", response=answers(204, None))
def delete_webhook(request: Call, id: UUID) -> object:
    webhooks.delete_endpoint(request.auth, _endpoint(id))
    return Status(204, None)


@router.post("/{uuid:id}/secret", response=answers(200, Webhook))
def replace_secret(request: Call, id: UUID) -> object:
    """For a day, messages are signed with both the new secret and the one before."""
    endpoint = _endpoint(id)
    webhooks.rotate_secret(request.auth, endpoint)
    return _shown(endpoint)


@router.post("/{uuid:id}/test", response=answers(202, Attempted))
def send_test(request: Call, id: UUID) -> object:
    return Status(202, _attempted(webhooks.send_test(_endpoint(id))))


@router.get("/{uuid:id}/deliveries", response=answers(200, Deliveries))
def list_deliveries(request: Call, id: UUID, paging: Query[Paging], outcome: Outcome | None = None) -> object:
    """Newest first."""
    deliveries = _endpoint(id).deliveries.filter(**{"outcome": outcome} if outcome else {})
    return paging.page(deliveries, lambda rows: [_attempted(row) for row in rows])


@router.post("/{uuid:id}/deliveries/{uuid:delivery_id}/resend", response=answers(202, Attempted))
def resend(request: Call, id: UUID, delivery_id: UUID) -> object:
    row = _endpoint(id).deliveries.filter(uid=delivery_id)
    webhooks.resend(row)
    return Status(202, _attempted(get_object_or_404(row)))
