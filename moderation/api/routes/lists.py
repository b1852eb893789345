"""Keyword lists, their terms, and the allowed phrases."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated
from uuid import UUID

from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db import transaction
from django.forms.models import model_to_dict
from django.http import Http404
from django.shortcuts import get_object_or_404
from ninja.params import Query
from ninja.responses import Status
from ninja.router import Router
from pydantic import BaseModel, Field

from captions.matching.lists import MAX_BYTES, ListError, ParsedList, identity
from captions.matching.lists.terms import MAX_TERM_LENGTH
from moderation.access.problems import Problem
from moderation.api.auth import Bearer, Call
from moderation.api.shapes import Input, Page, Paging, answers
from moderation.api.video_shapes import SeverityName
from moderation.models import AllowedPhrase, Category, KeywordList, ListAction, Role, Severity, Term
from moderation.services.terms import keywords, lists

router = Router(tags=["Keyword lists"])
WITH_TERMS = Bearer(Role.ADMIN, MAX_BYTES)
Name = Annotated[str, Field(min_length=1, max_length=100)]
Text = Annotated[str, Field(min_length=1, max_length=MAX_TERM_LENGTH)]


class NewTerms(Input):
    terms: list[Text] = Field(description="Each is one term, even if it holds a comma.")
    exact: bool = Field(False, description="Disguised forms of these terms will not match.")


class NewList(NewTerms):
    name: Name
    category: Category = Category.OTHER
    severity: SeverityName = "medium"
    action: ListAction = ListAction.REVIEW
    active: bool = True
    terms: list[Text] = []


class ListChange(Input):
    name: Name | None = None
    category: Category | None = None
    severity: SeverityName | None = None
    action: ListAction | None = None
    active: bool | None = None


class List(BaseModel):
    id: UUID
    name: str
    category: Category
    severity: SeverityName
    action: ListAction
    active: bool
    size: int = Field(description="How many terms it has.")


class Lists(Page):
    items: list[List]


class TermChange(Input):
    text: Text | None = None
    exact: bool | None = None


class Phrase(BaseModel):
    id: int
    text: str


class ListedTerm(Phrase):
    exact: bool
    hits: int
    overturned: int = Field(description="Hits that were marked false, or whose video was cleared.")


class Terms(Page):
    items: list[ListedTerm]


class NewPhrases(Input):
    phrases: list[Text]


class Phrases(Page):
    items: list[Phrase]


class Added(BaseModel):
    added: int = Field(description="Those that were not there yet.")


def _shown(row: KeywordList) -> dict[str, object]:
    fields = model_to_dict(row, ["name", "category", "action", "active"])
    return fields | {"id": row.uid, "severity": Severity(row.severity).name.lower(), "size": row.terms.count()}


@contextmanager
def _reported(field: str) -> Iterator[None]:
    """Turns a broken rule into the answer that names the field."""
    try:
        yield
    except ObjectDoesNotExist:  # It was deleted just now.
        raise Http404 from None
    except ListError as error:
        raise Problem(422, "invalid", f"{field}: {error}") from None
    except ValidationError as error:
        detail = f"{field}: {error.messages[0]}"
        is_taken = any(item.code == "unique" for item in getattr(error, "error_dict", {}).get("name", []))
        raise (Problem(409, "conflict", detail) if is_taken else Problem(422, "invalid", detail)) from None


def _collected(texts: list[str], field: str) -> list[str]:
    parsed = ParsedList()
    for index, text in enumerate(texts):
        with _reported(f"{field}.{index}"):
            parsed.add(str(index), lists.one_term(text))
    return parsed.terms


def _save(request: Call, row: KeywordList, body: NewList | ListChange) -> None:
    changes = body.model_dump(include=set(ListChange.model_fields), exclude_none=True)
    if body.severity:
        changes["severity"] = Severity[body.severity.upper()]
    with _reported("name"):
        lists.save(request.auth, row, **changes)


@router.get("lists", response=answers(200, Lists))
def list_lists(request: Call, paging: Query[Paging]) -> object:
    return paging.page(KeywordList.objects.all(), lambda rows: [_shown(row) for row in rows], newest_first=False)


@router.post("lists", auth=WITH_TERMS, response=answers(201, List, 409))
def create_list(request: Call, body: NewList) -> object:
    """Like every change to the lists, this has the stored captions matched again."""
    row, terms = KeywordList(), _collected(body.terms, "terms")
    with transaction.atomic():
        _save(request, row, body)
        keywords.add_terms(request.auth, row, terms, body.exact)
    return Status(201, _shown(row))


@router.get("lists/{uuid:id}", response=answers(200, List))
def get_list(request: Call, id: UUID) -> object:
    return _shown(get_object_or_404(KeywordList, uid=id))


@router.patch("lists/{uuid:id}", response=answers(200, List, 409))
def change_list(request: Call, id: UUID, body: ListChange) -> object:
    row = get_object_or_404(KeywordList, uid=id)
    _save(request, row, body)
    return _shown(row)


@router.delete("lists/{uuid:id}", response=answers(204, None))
def delete_list(request: Call, id: UUID) -> object:
    keywords.delete_list(request.auth, get_object_or_404(KeywordList, uid=id))
    return Status(204, None)


@router.get("lists/{uuid:id}/terms", response=answers(200, Terms))
def list_terms(request: Call, id: UUID, paging: Query[Paging], q: str = "") -> object:
    """In the order they were added. `q` keeps those that hold it."""
    terms = get_object_or_404(KeywordList, uid=id).terms.filter(key__contains=identity(q))
    return paging.page(terms, lambda rows: [model_to_dict(row) for row in rows], newest_first=False)


@router.post("lists/{uuid:id}/terms", auth=WITH_TERMS, response=answers(200, Added))
def add_terms(request: Call, id: UUID, body: NewTerms) -> object:
    row = get_object_or_404(KeywordList, uid=id)
    return {"added": keywords.add_terms(request.auth, row, _collected(body.terms, "terms"), body.exact)}


@router.patch("lists/{uuid:id}/terms/{int:term_id}", response=answers(200, ListedTerm))
def change_term(request: Call, id: UUID, term_id: int, body: TermChange) -> object:
    term = get_object_or_404(Term, keyword_list__uid=id, pk=term_id)
    with _reported("text"):
        lists.edit_term(request.auth, term, body.text, body.exact)
    return model_to_dict(Term.objects.get(pk=term_id))


@router.delete("lists/{uuid:id}/terms/{int:term_id}", response=answers(204, None))
def delete_term(request: Call, id: UUID, term_id: int) -> object:
    term = get_object_or_404(Term, keyword_list__uid=id, pk=term_id)
    keywords.delete_terms(request.auth, term.keyword_list, Term.objects.filter(pk=term_id))
    return Status(204, None)


@router.get("allowed-phrases", response=answers(200, Phrases))
def list_allowed_phrases(request: Call, paging: Query[Paging]) -> object:
    """A keyword inside such a phrase is not flagged, for any list."""
    return paging.page(AllowedPhrase.objects.all(), lambda rows: [model_to_dict(r) for r in rows], newest_first=False)


@router.post("allowed-phrases", response=answers(200, Added))
def allow_phrases(request: Call, body: NewPhrases) -> object:
    return {"added": keywords.allow(request.auth, _collected(body.phrases, "phrases"))}


@router.delete("allowed-phrases/{int:phrase_id}", response=answers(204, None))
def delete_allowed_phrase(request: Call, phrase_id: int) -> object:
    get_object_or_404(AllowedPhrase, pk=phrase_id)
    keywords.disallow(request.auth, AllowedPhrase.objects.filter(pk=phrase_id))
    return Status(204, None)
