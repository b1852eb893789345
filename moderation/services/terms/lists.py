"""The rules for changing a list or a term that the pages, the API and the commands share."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from captions.matching.lists import ListError, ParsedList
from captions.matching.lists.terms import checked
from moderation.models import KeywordList, Site, Term, User
from moderation.services.terms import keywords


def translated(error: ListError) -> str:
    return _(error.template) % error.values


def one_term(text: str) -> str:
    """The text as one term or phrase, even if it holds a comma."""
    try:
        term = checked(text)
    except ListError as error:
        raise ValidationError(translated(error)) from None
    if not term:
        raise ValidationError(_("A term needs at least one visible character."))
    return term


@transaction.atomic
def save(user: User | None, keyword_list: KeywordList, **changes: object) -> None:
    """Changes only the given settings. The others are read again under the lock, so no other change is undone."""
    Site.lock()
    if keyword_list.pk:
        keyword_list.refresh_from_db()
    for name, value in changes.items():
        setattr(keyword_list, name, value)
    keyword_list.name = keyword_list.name.strip()
    keyword_list.full_clean(exclude=["edited_by"])
    keywords.save_list(user, keyword_list)


@transaction.atomic
def add(user: User | None, keyword_list: KeywordList, parsed: ParsedList, all_exact: bool = False) -> int:
    """Adds the terms with their exact marks, and returns how many were new."""
    by_exact: dict[bool, list[str]] = {False: [], True: []}
    for term in parsed.terms:
        by_exact[all_exact or term in parsed.exact].append(term)
    return sum(keywords.add_terms(user, keyword_list, terms, exact) for exact, terms in by_exact.items() if terms)


def check_unique(term: Term, text: str) -> None:
    if not keywords.unknown(term.keyword_list.terms.exclude(pk=term.pk), [text]):
        raise ValidationError(_("The list already has this term."))


@transaction.atomic
def edit_term(user: User, term: Term, text: str | None, exact: bool | None) -> None:
    """None keeps the value that the term has under the lock."""
    Site.lock()
    term.refresh_from_db()
    text = term.text if text is None else one_term(text)
    check_unique(term, text)
    keywords.edit_term(user, term, text, term.exact if exact is None else exact)
