"""A report's `similar`. It is no part of the report's version, so a new copy sends no message about the others."""

from collections.abc import Collection
from typing import Any

from django.db.models import Exists, OuterRef

from moderation.models import Upload, User, Video
from moderation.models.content.copies import decided_first
from moderation.models.content.videos import WITH_DECISION

LISTED_COPIES = 20


def of_videos(videos: Collection[Video], viewer: User | None) -> dict[int, list[dict[str, Any]]]:
    """An uploader is shown only copies that they sent themselves."""
    visible = Video.objects.all()
    if viewer and not viewer.moderates:
        visible = visible.filter(Exists(Upload.objects.filter(video=OuterRef("pk"), batch__sender=viewer)))
    others = Video.objects.filter(group=OuterRef("group")).exclude(pk=OuterRef("pk"))
    with_copies = Video.objects.filter(Exists(others), pk__in=[video.pk for video in videos if video.group_id])
    members: dict[int | None, list[Video]] = {
        group: decided_first(visible.filter(group=group), LISTED_COPIES + 1)
        for group in set(with_copies.values_list("group", flat=True))
    }
    return {
        video.pk: [_describe(copy) for copy in members.get(video.group_id, []) if copy != video][:LISTED_COPIES]
        for video in videos
    }


def _describe(copy: Video) -> dict[str, Any]:
    return {"id": str(copy.uid), "decision": copy.state if copy.state in WITH_DECISION else None}
