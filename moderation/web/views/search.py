"""Searching all captions."""

from collections.abc import Iterator

from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext as _

from moderation.access.roles import Request
from moderation.services import repeats, search
from moderation.web import spreadsheet
from moderation.web.display import clock
from moderation.web.paging import PAGE_SIZE, whole_number


def page(request: Request) -> HttpResponse:
    query = request.GET.get("q", "").strip()
    found = search.find(query, PAGE_SIZE + 1, whole_number(request, "before"))
    context = {
        "query": query,
        "results": [(c, search.spans(c.text, query)) for c in repeats.among_results(found[:PAGE_SIZE], query)],
        "before": found[PAGE_SIZE - 1].pk if found[PAGE_SIZE:] else None,
    }
    return render(request, "search.html", context)


def export(request: Request) -> HttpResponseBase:
    def rows() -> Iterator[list[object]]:
        query, before = request.GET.get("q", ""), None
        while found := search.find(query, 1000, before):
            for caption in repeats.among_results(found, query):
                video = caption.scan.video
                link = request.build_absolute_uri(f"{video.get_absolute_url()}#t={caption.start}")
                yield [caption.text, clock(caption.start), video.name, video.created, link]
            before = found[-1].pk

    return spreadsheet.download("captions", [_("Caption"), _("Time"), _("File"), _("Uploaded"), _("Link")], rows())
