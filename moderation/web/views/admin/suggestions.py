"""Terms that the lists lack, each to be added or dismissed."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from moderation.access.roles import Request
from moderation.models import KeywordList, Video
from moderation.services.matching import suggestions
from moderation.services.terms import keywords
from moderation.web.forms.lists import ListValueForm, PhraseForm

EXAMPLES = 3


def page(request: Request) -> HttpResponse:
    if request.method == "POST":
        return _dismiss(request) if "dismiss" in request.POST else _add(request)
    found = suggestions.suggest()
    shown = [example for item in found.items for some in (item.missed, item.passed) for example in some[:EXAMPLES]]
    videos = Video.objects.in_bulk({example.video_id for example in shown})

    def examples(some: list[suggestions.PhraseExample]) -> list[dict[str, Any]]:
        return [{"video": videos[v], "line": line, "spans": [span]} for v, line, span in some[:EXAMPLES] if v in videos]

    rows = [(item, examples(item.missed), examples(item.passed)) for item in found.items]
    return render(request, "lists/suggestions.html", {"found": found, "rows": rows, "lists": KeywordList.objects.all()})


def _add(request: Request) -> HttpResponse:
    form = ListValueForm(request.POST)
    if not form.is_valid():
        messages.error(request, _("Nothing was added. Choose a list that exists."))
        return redirect("suggestions")
    text, keyword_list = form.cleaned_data["text"], form.cleaned_data["keyword_list"]
    keywords.add_terms(request.user, keyword_list, [text])
    messages.success(request, _("“%(term)s” is now in %(list)s.") % {"term": text, "list": keyword_list})
    return redirect(reverse("suggestions", query={"to": keyword_list.uid}))


def _dismiss(request: Request) -> HttpResponse:
    if (form := PhraseForm(request.POST)).is_valid():
        suggestions.dismiss(form.cleaned_data["text"])
    return redirect(reverse("suggestions", query=request.GET))
