"""The terms of one list: finding, adding, changing and exporting them."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Max, QuerySet
from django.http import Http404, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from captions import matching
from captions.matching.lists import identity
from captions.matching.lists.terms import REPEAT
from moderation.access.roles import Request
from moderation.models import KeywordList, Term
from moderation.services.terms import keywords, lists
from moderation.web.admin import trials
from moderation.web.forms.lists import ChangeTermsForm, DeleteListForm, ListValueForm, TermForm, TermsForm
from moderation.web.responses import spreadsheet
from moderation.web.responses.paging import paginate

# How many of each the preview spells out. It counts the rest.
PREVIEWED_TERMS = 100
PREVIEWED_SKIPS = 1000


def _found(request: Request, keyword_list: KeywordList) -> QuerySet[Term]:
    query = identity(request.GET.get("q", ""))
    return keyword_list.terms.filter(key__contains=query) if query else keyword_list.terms.all()


def _is_id(value: str) -> bool:
    return value.isdecimal() and len(value) < 16


def ticked(request: Request) -> list[str]:
    return list(filter(_is_id, request.POST.getlist("row")))


def add(request: Request, keyword_list: KeywordList, form: TermsForm) -> HttpResponse:
    added = lists.add(request.user, keyword_list, form.parsed, form.cleaned_data["exact"])
    messages.success(request, _("Terms added: %(count)s.") % {"count": f"{added:,}"})
    # htmx sends the form, so that the page keeps its chosen file after an error.
    if "HX-Request" in request.headers:
        return HttpResponseClientRedirect(keyword_list.get_absolute_url())
    return redirect(keyword_list)


def _new_terms(form: TermsForm, present: QuerySet[Term]) -> list[matching.Term]:
    texts = keywords.unknown(present, form.parsed.terms).values()
    return [matching.Term(text, form.cleaned_data["exact"] or text in form.parsed.exact) for text in texts]


def preview_context(form: TermsForm, present: QuerySet[Term]) -> dict[str, Any]:
    """What saving the form would add to a list that has the terms `present`."""
    if not form.is_valid():
        return {"terms_form": form}
    new = _new_terms(form, present)
    skipped = sorted(form.parsed.skipped, key=lambda item: item.reason == REPEAT)
    return {
        "terms_form": form,
        "parsed": form.parsed,
        "new": len(new),
        "present": len(form.parsed.terms) - len(new),
        "terms": new[:PREVIEWED_TERMS],
        "everyday": form.everyday[:PREVIEWED_TERMS],
        "more_everyday": max(0, len(form.everyday) - PREVIEWED_TERMS),
        "more_terms": max(0, len(new) - PREVIEWED_TERMS),
        "skipped_count": len(skipped) - form.parsed.repeats,
        "skipped": [item._replace(reason=_(item.reason)) for item in skipped[:PREVIEWED_SKIPS]],
        "more_skipped": max(0, len(skipped) - PREVIEWED_SKIPS),
    }


def page(request: Request, uid: UUID) -> HttpResponse:
    keyword_list = get_object_or_404(KeywordList.objects.select_related("edited_by"), uid=uid)
    form = TermsForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        return add(request, keyword_list, form)
    terms = _found(request, keyword_list)
    context = terms.aggregate(count=Count("*"), newest=Max("edited")) | {
        "list": keyword_list,
        "terms_form": form,
        "change_form": ChangeTermsForm(keyword_list),
        "delete_form": DeleteListForm(keyword_list),
        "page": paginate(request, terms.prefetch_related("edited_by")),
    }
    return render(request, "lists/terms.html", context)


def _posted_id(request: Request, name: str) -> int:
    """0, which no row has, if the form names none."""
    value = request.POST.get(name, "")
    return int(value) if _is_id(value) else 0


@require_POST
def preview(request: Request) -> HttpResponse:
    present = Term.objects.filter(keyword_list=_posted_id(request, "list"))
    return render(request, "lists/_preview.html", preview_context(TermsForm(request.POST, request.FILES), present))


@require_POST
def impact(request: Request) -> HttpResponse:
    """What the form would flag: the term that it edits, or those that it would add to its list."""
    terms = []
    if "term" in request.POST:
        edited = TermForm(get_object_or_404(Term, pk=_posted_id(request, "term")), request.POST)
        if edited.is_valid():
            terms = [matching.Term(edited.cleaned_data["text"], edited.cleaned_data["exact"])]
    elif (form := TermsForm(request.POST, request.FILES)).is_valid():
        terms = _new_terms(form, Term.objects.filter(keyword_list=_posted_id(request, "list")))
    return render(request, "lists/_impact.html", {"impact": trials.impact(terms)}) if terms else HttpResponse()


@require_POST
def change_many(request: Request, uid: UUID) -> HttpResponse:
    """Changes the ticked terms, or all that the search finds."""
    keyword_list = get_object_or_404(KeywordList, uid=uid)
    form = ChangeTermsForm(keyword_list, request.POST)
    if "everything" in request.POST:
        terms = _found(request, keyword_list)
    else:
        terms = keyword_list.terms.filter(pk__in=ticked(request))

    def save() -> None:
        if form.cleaned_data["change"] == "delete":
            form.check_unchanged(terms)
            count = keywords.delete_terms(request.user, keyword_list, terms)
            messages.success(request, _("Terms deleted: %(count)s.") % {"count": f"{count:,}"})
        else:
            exact = form.cleaned_data["change"] == "exact"
            form.check_unchanged(terms.exclude(exact=exact))
            count = keywords.set_exact(request.user, keyword_list, terms, exact)
            messages.success(request, _("Terms changed: %(count)s.") % {"count": f"{count:,}"})

    if not form.submit(save):
        messages.error(request, form.refusal)
    return redirect(reverse("list", args=[uid], query=request.GET))


def add_one(request: Request) -> HttpResponse:
    form = ListValueForm(request.POST or None, initial={"text": request.GET.get("text", "")})
    if form.is_valid():
        keyword_list = form.cleaned_data["keyword_list"]
        added = keywords.add_terms(request.user, keyword_list, [form.cleaned_data["text"]])
        messages.success(request, _("Terms added: %(count)s.") % {"count": added})
        return redirect(keyword_list)
    return render(request, "form.html", {"form": form, "title": _("Add to a list"), "section": "lists"})


def edit(request: Request, uid: UUID, pk: int) -> HttpResponse:
    term = get_object_or_404(Term, keyword_list__uid=uid, pk=pk)
    form = TermForm(term, request.POST or None)
    if form.submit(lambda: lists.edit_term(request.user, term, form.cleaned_data["text"], form.cleaned_data["exact"])):
        messages.success(request, _("Saved."))
        return redirect(term.keyword_list)
    return render(request, "lists/term.html", {"form": form, "term": term})


def export(request: Request, uid: UUID, format: str) -> HttpResponseBase:
    keyword_list = get_object_or_404(KeywordList, uid=uid)
    terms = _found(request, keyword_list).order_by("pk")
    if format == "csv":
        rows = ((t.text, _("yes") if t.exact else _("no"), t.hits, t.overturned) for t in terms.iterator())
        header = [_("Term"), _("Exact spelling only"), _("Hits"), _("Overturned")]
        return spreadsheet.download(keyword_list.name, header, rows)
    if format != "json":
        raise Http404
    return JsonResponse(
        [{"term": text, "exact": True} if exact else text for text, exact in terms.values_list("text", "exact")],
        safe=False,
        json_dumps_params={"ensure_ascii": False, "indent": 0},
        headers={"Content-Disposition": content_disposition_header(True, f"{keyword_list.name}.json")},
    )
