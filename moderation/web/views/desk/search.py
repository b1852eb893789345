"""Searching all captions."""

from collections.abc import Iterator
from typing import NamedTuple

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from captions.caption import Sighting
from moderation.access.roles import Request
from moderation.models import StoredCaption
from moderation.services import search
from moderation.services.matching import repeats
from moderation.web.display import clock
from moderation.web.responses import spreadsheet
from moderation.web.responses.paging import PAGE_SIZE, whole_number


class SearchResult(NamedTuple):
    """`seen` is when the words that were searched for are on screen. In a moving line, that is not at its start."""

    caption: StoredCaption
    spans: list[tuple[int, int]]
    seen: Sighting

    @property
    def link(self) -> str:
        return f"{self.caption.scan.video.get_absolute_url()}#t={self.seen.time:.3f}"


def _results(found: list[StoredCaption], query: str) -> Iterator[SearchResult]:
    for caption in repeats.among_results(found, query):
        spans = search.spans(caption.text, query) or [(0, len(caption.text))]
        yield SearchResult(caption, spans, caption.unpack().locate(*spans[0]))


def page(request: Request) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    found = search.find(query, PAGE_SIZE + 1, whole_number(request, "before"))
    context = {
        "query": query,
        "results": list(_results(found[:PAGE_SIZE], query)),
        "before": found[PAGE_SIZE - 1].pk if found[PAGE_SIZE:] else None,
    }
    return render(request, "search.html", context)


def export(request: Request) -> HttpResponseBase:
    def rows() -> Iterator[list[object]]:
        query, before = request.GET.get("q", ""), None
        while found := search.find(query, 1000, before):
            for result in _results(found, query):
                video, link = result.caption.scan.video, request.build_absolute_uri(result.link)
                yield [result.caption.text, clock(result.seen.start), video.name, video.created, link]
            before = found[-1].pk

    return spreadsheet.download(
        "captions", [_("Caption"), pgettext("in the video", "Time"), _("File"), _("Uploaded"), _("Link")], rows()
    )
