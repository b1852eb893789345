"""A batch's files as one viewer may see them: their results, counts, filters and order."""

import re
from collections.abc import Iterable
from typing import Any

from django.db.models import Count, OuterRef, Q, QuerySet, Subquery
from django.utils.translation import gettext_lazy as _

from moderation.models import Upload, User
from moderation.models.content.tasks import UNDER_WAY
from moderation.models.content.uploads import Result, upload_result
from moderation.services.uploads.batches import NOT_FULLY_READ
from moderation.webhooks.reports import visible_uploads

_NOT_CANCELLED = ~Q(result=Result.CANCELLED)
# The results add up to the number of files. The last two filters count some of those files again.
FILTERS = {
    **{result.value: (result.label, Q(result=result)) for result in Result},
    "unfinished": (_("Not fully read"), Q(video__scan__status__in=NOT_FULLY_READ) & _NOT_CANCELLED),
    "duplicate": (_("Duplicate"), Q(same_as__isnull=False)),
}
# For the progress bar and the buttons.
_OTHER_COUNTS = {
    "files": Count("pk"),
    "accepted": Count("video", filter=_NOT_CANCELLED),
    "pending": Count("pk", filter=Q(video__scan__status__in=UNDER_WAY) & _NOT_CANCELLED),
    "unread": Count("video", filter=Q(video__scan__finished=None) & _NOT_CANCELLED),
}


def with_results(uploads: QuerySet[Upload], viewer: User) -> QuerySet[Any]:
    """Adds `result`, and `same_as`: the name of the first file with the same bytes that the viewer may know of."""
    earlier = visible_uploads(viewer).filter(video=OuterRef("video"), pk__lt=OuterRef("pk")).order_by("pk")
    return uploads.annotate(
        result=upload_result(for_uploader=not viewer.moderates), same_as=Subquery(earlier.values("name")[:1])
    )


def totals(uploads: QuerySet[Any]) -> dict[int, dict[str, Any]]:
    """The counts of each batch, and under "filters" the name, label and count of each filter that finds a file."""
    counts = {f"n_{name}": Count("pk", filter=condition) for name, (_label, condition) in FILTERS.items()}
    by_batch = {}
    for row in uploads.values("batch").annotate(**counts, **_OTHER_COUNTS):
        found = {name.removeprefix("n_"): count for name, count in row.items()}
        filters = [(name, label, found[name]) for name, (label, _condition) in FILTERS.items() if found[name]]
        by_batch[row["batch"]] = found | {"filters": filters, "done": row["accepted"] - row["pending"]}
    return by_batch


def in_name_order(uploads: Iterable[Any]) -> list[Any]:
    """As a file manager sorts: without regard to case, and 2 before 10. SQLite has no such collation."""

    def key(upload: Upload) -> tuple[list[str | int], int]:
        pieces = re.split(r"(\d+)", upload.name.casefold())
        return [int(piece) if piece.isdecimal() else piece for piece in pieces], upload.pk

    return sorted(uploads, key=key)
