"""Adds the starter lists to a site. From then on they are the admin's own."""

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from captions.matching import starter
from moderation.models import Category, KeywordList, Severity, Site, User
from moderation.services.terms import keywords

SETTINGS = {
    "gambling": (_("Gambling"), Category.GAMBLING, Severity.HIGH),
    "scams": (_("Scams and loans"), Category.SCAM, Severity.HIGH),
    "forgery": (_("Forgery"), Category.SCAM, Severity.HIGH),
    "sexual": (_("Sexual services"), Category.SEXUAL, Severity.HIGH),
    "drugs": (_("Drugs"), Category.DRUGS, Severity.HIGH),
    "abuse": (_("Abuse"), Category.ABUSE, Severity.MEDIUM),
    "contacts": (_("Contact details"), Category.SPAM, Severity.LOW),
}


def missing() -> list[str]:
    """The starter lists that the site does not have, under whatever name."""
    present = set(KeywordList.objects.values_list("starter", flat=True))
    return [name for name in starter.NAMES if name not in present]


@transaction.atomic
def add(user: User | None) -> list[KeywordList]:
    """Adds those that are missing, and leaves the others as the admin has changed them."""
    Site.lock()
    wanted, added = missing(), []
    for source in (source for source in starter.lists() if source.name in wanted):
        name, category, severity = SETTINGS[source.name]
        keyword_list = KeywordList(
            name=_free_name(str(name)), category=category, severity=severity, starter=source.name
        )
        keywords.save_list(user, keyword_list)
        for exact in (False, True):
            keywords.add_terms(user, keyword_list, [term.text for term in source.terms if term.exact == exact], exact)
        keywords.allow(user, source.allowed)
        added.append(keyword_list)
    return added


def _free_name(name: str) -> str:
    taken = set(KeywordList.objects.values_list("name", flat=True))
    names = (name, *(f"{name} {number}" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)
