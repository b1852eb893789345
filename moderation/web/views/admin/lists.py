"""Keyword lists as wholes, the allowed phrases, and the box that tries a sentence on both."""

from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from moderation.access.roles import Request
from moderation.models import AllowedPhrase, KeywordList, Term
from moderation.services.terms import keywords, lists, starter
from moderation.web.admin import trials
from moderation.web.forms.lists import DeleteListForm, ListForm, NewListForm, PhraseForm, SwitchForm, TermsForm
from moderation.web.responses.paging import paginate
from moderation.web.views.admin.terms import add, preview_context, ticked

SENTENCE_LENGTH = 2000


def index(request: Request) -> HttpResponse:
    sizes = Term.objects.filter(keyword_list=OuterRef("pk")).values("keyword_list").annotate(size=Count("*"))
    found = KeywordList.objects.select_related("edited_by").annotate(size=Subquery(sizes.order_by().values("size")))
    rows = [(keyword_list, SwitchForm(keyword_list)) for keyword_list in found]
    context = {"lists": rows, "sentence_length": SENTENCE_LENGTH, "starters_missing": starter.missing()}
    return render(request, "lists/index.html", context)


def try_sentence(request: Request) -> HttpResponse:
    sentence = request.GET.get("sentence", "")[:SENTENCE_LENGTH]
    return render(request, "lists/_tried.html", {"sentence": sentence, "hits": trials.explain(sentence)})


def create(request: Request) -> HttpResponse:
    form, terms_form = NewListForm(request.POST or None), TermsForm(request.POST or None, request.FILES or None)
    if all([form.is_valid(), terms_form.is_valid()]):
        with transaction.atomic():
            keywords.save_list(request.user, form.instance)
            return add(request, form.instance, terms_form)
    return render(request, "lists/new.html", {"form": form} | preview_context(terms_form, Term.objects.none()))


@require_POST
def add_starter(request: Request) -> HttpResponse:
    if added := starter.add(request.user):
        messages.success(request, _("Lists added: %(count)d. They are active.") % {"count": len(added)})
    else:
        messages.info(request, _("The site already has the starter lists."))
    return redirect("lists")


def edit(request: Request, uid: UUID) -> HttpResponse:
    form = ListForm(request.POST or None, instance=get_object_or_404(KeywordList, uid=uid))
    if form.submit(lambda: keywords.save_list(request.user, form.instance)):
        messages.success(request, _("Saved."))
        return redirect(form.instance)
    return render(request, "form.html", {"form": form, "title": _("List settings"), "section": "lists"})


@require_POST
def switch(request: Request, uid: UUID) -> HttpResponse:
    keyword_list = get_object_or_404(KeywordList, uid=uid)
    form = SwitchForm(keyword_list, request.POST)
    if not form.submit(lambda: lists.save(request.user, keyword_list, active=form.cleaned_data["active"])):
        messages.error(request, form.refusal)
    return redirect("lists")


@require_POST
def delete(request: Request, uid: UUID) -> HttpResponse:
    keyword_list = get_object_or_404(KeywordList, uid=uid)
    form = DeleteListForm(keyword_list, request.POST)
    if not form.submit(lambda: keywords.delete_list(request.user, keyword_list)):
        messages.error(request, form.refusal)
        return redirect(keyword_list)
    messages.success(request, _("Deleted %(name)s.") % {"name": keyword_list})
    return redirect("lists")


def allowed(request: Request) -> HttpResponse:
    form = PhraseForm(request.POST if "text" in request.POST else None)
    form.fields["text"].label = _("Phrase")
    if form.is_valid():
        keywords.allow(request.user, [form.cleaned_data["text"]])
        return redirect("allowed")
    if request.method == "POST" and not form.is_bound:
        keywords.disallow(request.user, AllowedPhrase.objects.filter(pk__in=ticked(request)))
        return redirect("allowed")
    page = paginate(request, AllowedPhrase.objects.select_related("edited_by"))
    return render(request, "lists/allowed.html", {"form": form, "page": page})
