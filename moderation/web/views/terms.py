"""The terms of one list: finding, adding, changing and exporting them."""

from uuid import UUID

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from captions.matching.lists import identity
from moderation.access.roles import Request
from moderation.models import KeywordList, Term
from moderation.services import keywords
from moderation.web import spreadsheet, trials
from moderation.web.forms.lists import TermForm, TermsForm
from moderation.web.paging import paginate

PREVIEWED_TERMS = 100


def _found(request: Request, keyword_list: KeywordList) -> QuerySet[Term]:
    query = identity(request.GET.get("q", ""))
    return keyword_list.terms.filter(key__contains=query) if query else keyword_list.terms.all()


def ticked(request: Request) -> list[str]:
    return [pk for pk in request.POST.getlist("row") if pk.isdecimal() and len(pk) < 16]


def add(request: Request, keyword_list: KeywordList, form: TermsForm) -> None:
    added = keywords.add_terms(request.user, keyword_list, form.parsed.terms, form.cleaned_data["exact"])
    messages.success(request, _("Terms added: %(count)s.") % {"count": f"{added:,}"})


def page(request: Request, uid: UUID) -> HttpResponse:
    keyword_list = get_object_or_404(KeywordList.objects.select_related("edited_by"), uid=uid)
    form = TermsForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        add(request, keyword_list, form)
        return redirect(keyword_list)
    terms = _found(request, keyword_list)
    context = {
        "list": keyword_list,
        "terms_form": form,
        "count": terms.count(),
        "page": paginate(request, terms.prefetch_related("edited_by")),
    }
    return render(request, "lists/terms.html", context)


@require_POST
def preview(request: Request) -> HttpResponse:
    """What saving the form would add to the list that it names, or to a new one."""
    form = TermsForm(request.POST, request.FILES)
    if not form.is_valid():
        return render(
            request, "lists/_preview.html", {"errors": [e for errors in form.errors.values() for e in errors]}
        )
    present = Term.objects.filter(keyword_list__name=request.POST.get("list", ""))
    new = list(keywords.unknown(present, form.parsed.terms).values())
    context = {
        "parsed": form.parsed,
        "new": len(new),
        "present": len(form.parsed.terms) - len(new),
        "terms": new[:PREVIEWED_TERMS],
        "others": max(0, len(new) - PREVIEWED_TERMS),
    }
    return render(request, "lists/_preview.html", context)


@require_POST
def impact(request: Request) -> HttpResponse:
    form = TermsForm(request.POST, request.FILES)
    if not form.is_valid() or not form.parsed.terms:
        return HttpResponse()
    estimate = trials.impact(form.parsed.terms, form.cleaned_data["exact"])
    return render(request, "lists/_impact.html", {"impact": estimate})


@require_POST
def change_many(request: Request, uid: UUID) -> HttpResponse:
    """Changes the ticked terms, or all that the search finds."""
    keyword_list = get_object_or_404(KeywordList, uid=uid)
    terms = _found(request, keyword_list)
    if "everything" not in request.POST:
        terms = terms.filter(pk__in=ticked(request))
    match request.POST.get("change"):
        case "delete":
            count = keywords.delete_terms(request.user, keyword_list, terms)
            messages.success(request, _("Terms deleted: %(count)s.") % {"count": f"{count:,}"})
        case "exact" | "loose" as change:
            count = keywords.set_exact(request.user, keyword_list, terms, change == "exact")
            messages.success(request, _("Terms changed: %(count)s.") % {"count": f"{count:,}"})
        case unknown:
            raise BadRequest(f"No such change: {unknown}")
    return redirect(reverse("list", args=[uid], query=request.GET))


def edit(request: Request, uid: UUID, pk: int) -> HttpResponse:
    term = get_object_or_404(Term, keyword_list__uid=uid, pk=pk)
    form = TermForm(term, request.POST or None)
    if form.is_valid():
        keywords.edit_term(request.user, term, **form.cleaned_data)
        messages.success(request, _("Saved."))
        return redirect(term.keyword_list)
    return render(request, "lists/term.html", {"form": form, "term": term})


def export(request: Request, uid: UUID, format: str) -> HttpResponseBase:
    keyword_list = get_object_or_404(KeywordList, uid=uid)
    terms = _found(request, keyword_list)
    if format == "csv":
        rows = ((t.text, _("yes") if t.exact else _("no"), t.hits, t.overturned) for t in terms.iterator())
        header = [_("Term"), _("Exact spelling only"), _("Hits"), _("Overturned")]
        return spreadsheet.download(keyword_list.name, header, rows)
    if format != "json":
        raise Http404
    return JsonResponse(
        list(terms.order_by("pk").values_list("text", flat=True)),
        safe=False,
        json_dumps_params={"ensure_ascii": False, "indent": 0},
        headers={"Content-Disposition": content_disposition_header(True, f"{keyword_list.name}.json")},
    )
