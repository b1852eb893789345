"""The filters of the queue, which live in the address."""

from datetime import date, datetime, time
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

import django_filters as filters
from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import QueryDict
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.models import (
    Batch,
    Category,
    Detection,
    KeywordList,
    ListAction,
    SavedQueue,
    State,
    Term,
    Upload,
    User,
    Video,
)
from moderation.models.content.videos import UNDECIDED
from moderation.services import search
from moderation.services.matching import detecting
from moderation.services.measuring import deadlines

OFFERED_BATCHES = 30
LANGUAGES = [("zh", _("Chinese")), ("ko", _("Korean")), ("en", _("English")), ("ja", _("Japanese"))]


def own_queue(user: User) -> QueryDict:
    """Empty if the user has saved none."""
    return QueryDict(SavedQueue.objects.filter(user=user).values_list("query", flat=True).first())


class Dated(filters.FilterSet):  # type: ignore[misc]
    since = filters.DateFilter(label=_("From"), method="by_day", widget=forms.DateInput({"type": "date"}))
    until = filters.DateFilter(label=_("To"), method="by_day", widget=forms.DateInput({"type": "date"}))

    def __init__(self, query: QueryDict, rows: QuerySet[Any]) -> None:
        super().__init__(query, rows)
        self.form.order_fields([name for name in self.filters if name not in Dated.base_filters])

    def by_day(self, rows: QuerySet[Any], name: str, day: date) -> QuerySet[Any]:
        day = min(max(day, date(1970, 1, 1)), date(9000, 1, 1))  # A zone's offset must not overflow the calendar.
        lookup, clock = ("gte", time.min) if name == "since" else ("lte", time.max)
        return rows.filter(**{f"created__{lookup}": timezone.make_aware(datetime.combine(day, clock))})

    @property
    def rows(self) -> QuerySet[Any]:
        """Nothing if a filter is wrong: showing everything instead could have the wrong videos decided."""
        rows: QuerySet[Any] = self.qs
        return rows if self.is_valid() else rows.none()


class VideoFilter(Dated):
    state = filters.ChoiceFilter(
        label=_("State"), choices=[*State.choices, ("all", _("All videos"))], empty_label=None, method="by_state"
    )
    list = filters.ModelChoiceFilter(
        label=_("List"), queryset=KeywordList.objects.all(), to_field_name="uid", empty_label=_("Any"), method="by_list"
    )
    category = filters.ChoiceFilter(
        label=_("Category"), choices=Category.choices, empty_label=_("Any"), method="by_category"
    )
    language = filters.ChoiceFilter(
        "scan__languages", "contains", label=_("Language"), choices=LANGUAGES, empty_label=_("Any")
    )
    term = filters.CharFilter(label=_("Term"), method="by_term")
    value = filters.CharFilter(label=_("Number, link or account"), method="by_value")
    account = filters.CharFilter(label=_("Account"), method="by_upload")
    reference = filters.CharFilter(label=_("Reference"), method="by_upload")
    batch = filters.ModelChoiceFilter(
        label=_("Batch"), queryset=Batch.objects.all(), to_field_name="uid", method="by_batch"
    )
    copies_of = filters.UUIDFilter(label=_("Copies of"), method="by_original", widget=forms.HiddenInput)

    def __init__(self, query: QueryDict) -> None:
        query = query.copy()
        query["state"] = query.get("state") or State.REVIEW
        super().__init__(query, Video.objects.order_by("-pk"))

    @property
    def chosen(self) -> str:
        """The filters that are set, as a query string. The default state is left out."""
        given = {name: self.data[name] for name in self.filters if self.data.get(name)}
        return urlencode({name: value for name, value in given.items() if (name, value) != ("state", State.REVIEW)})

    def offer_batches(self) -> None:
        """Offers only the newest batches. An older one is reached from its own page."""
        chosen = self.form.cleaned_data.get("batch")
        batches = dict.fromkeys([*([chosen] if chosen else []), *Batch.objects.all()[:OFFERED_BATCHES]])
        self.form.fields["batch"].widget.choices = [("", _("Any")), *((batch.uid, batch.name) for batch in batches)]

    def by_state(self, videos: QuerySet[Video], name: str, state: str) -> QuerySet[Video]:
        if state in UNDECIDED:
            videos = deadlines.in_queue_order(videos)
        return videos if state == "all" else videos.filter(state=state)

    def by_list(self, videos: QuerySet[Video], name: str, keyword_list: KeywordList) -> QuerySet[Video]:
        found = Term.objects.filter(hits__gt=0, keyword_list=keyword_list).values("key")
        return videos.filter(pk__in=Detection.objects.filter(key__in=found).values("video"))

    def by_term(self, videos: QuerySet[Video], name: str, term: str) -> QuerySet[Video]:
        """Ignores what a search ignores: case, width, spaces, punctuation and traditional forms."""
        wanted = search.fold(term)
        detected = Detection.objects.exclude(key="").values_list("key", flat=True).distinct()
        keys = [key for key in detected if search.fold(key) == wanted]
        return videos.filter(Exists(Detection.objects.filter(video=OuterRef("pk"), key__in=keys)))

    def by_value(self, videos: QuerySet[Video], name: str, value: str) -> QuerySet[Video]:
        return videos.filter(pk__in=detecting.with_value(value).values("video"))

    def by_category(self, videos: QuerySet[Video], name: str, category: str) -> QuerySet[Video]:
        """That of a hit's list, or the reason that a person gave."""
        hits = Detection.objects.filter(video=OuterRef("pk"), category=category).exclude(action=ListAction.RECORD)
        return videos.filter(Exists(hits) | Q(decision__reason=category))

    def by_upload(self, videos: QuerySet[Video], name: str, value: str) -> QuerySet[Video]:
        return videos.filter(pk__in=Upload.objects.filter(**{name: value}).values("video"))

    def by_original(self, videos: QuerySet[Video], name: str, uid: UUID) -> QuerySet[Video]:
        return videos.filter(group__in=Video.objects.filter(uid=uid).values("group"))

    def by_batch(self, videos: QuerySet[Video], name: str, batch: Batch) -> QuerySet[Video]:
        return videos.filter(pk__in=batch.uploads.values("video"))
