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
from moderation.services import keywords
from moderation.web import trials
from moderation.web.forms.lists import ListForm, PhraseForm, TermsForm
from moderation.web.paging import paginate
from moderation.web.views.terms import add, ticked

SENTENCE_LENGTH = 2000


def index(request: Request) -> HttpResponse:
    sizes = Term.objects.filter(keyword_list=OuterRef("pk")).values("keyword_list").annotate(size=Count("*"))
    lists = KeywordList.objects.select_related("edited_by").annotate(size=Subquery(sizes.order_by().values("size")))
    return render(request, "lists/index.html", {"lists": lists, "sentence_length": SENTENCE_LENGTH})


def try_sentence(request: Request) -> HttpResponse:
    sentence = request.GET.get("sentence", "")[:SENTENCE_LENGTH]
    return render(request, "lists/_tried.html", {"sentence": sentence, "hits": trials.explain(sentence)})


def create(request: Request) -> HttpResponse:
    form, terms_form = ListForm(request.POST or None), TermsForm(request.POST or None, request.FILES or None)
    if all([form.is_valid(), terms_form.is_valid()]):
        with transaction.atomic():
            keywords.save_list(request.user, form.instance)
            add(request, form.instance, terms_form)
        return redirect(form.instance)
    return render(request, "lists/new.html", {"form": form, "terms_form": terms_form})


def edit(request: Request, uid: UUID) -> HttpResponse:
    form = ListForm(request.POST or None, instance=get_object_or_404(KeywordList, uid=uid))
    if form.is_valid():
        keywords.save_list(request.user, form.instance)
        messages.success(request, _("Saved."))
        return redirect(form.instance)
    return render(request, "form.html", {"form": form, "title": _("List settings")})


@require_POST
def switch(request: Request, uid: UUID) -> HttpResponse:
    keyword_list = get_object_or_404(KeywordList, uid=uid)
    keyword_list.active = request.POST.get("active") == "true"
    keywords.save_list(request.user, keyword_list)
    return redirect("lists")


@require_POST
def delete(request: Request, uid: UUID) -> HttpResponse:
    keyword_list = get_object_or_404(KeywordList, uid=uid)
    keywords.delete_list(request.user, keyword_list)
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
