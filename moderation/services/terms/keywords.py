"""Every change to the lists. Each is logged, and has the stored captions matched again.

The site's row is the lock on all lists, terms and their counts. So revisions are committed in their order, and no two
transactions can wait for each other's terms. Whoever holds it must lock no further video.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce, Greatest
from django.utils import timezone

from moderation.models import Action, AllowedPhrase, AuditEntry, Detection, KeywordList, Site, Term, User, Verdict, bulk
from moderation.models.keywords import key_of as key_of
from moderation.queues import Job

# The log spells out this many terms of one change: all of any edit by hand, but not a whole import.
LOGGED_TERMS = 200
# Up to this many keys are looked up one by one. For more, it is quicker to read all of the list's.
KEYS_A_QUERY = 1000
OVERTURNED = Q(verdict=Verdict.CLEARED) | Q(false_match=True)


@contextmanager
def _change() -> Iterator[None]:
    with transaction.atomic():
        Site.lock()
        yield


def _changed(user: User | None, action: Action, keyword_list: KeywordList | None, /, **details: Any) -> int:
    """Returns the new revision."""
    AuditEntry.record(user, action, keyword_list or "", **details)
    if keyword_list:
        KeywordList.objects.filter(pk=keyword_list.pk).update(edited_by=user, edited=timezone.now())
    Site.objects.update(revision=F("revision") + 1)
    Job.matching.enqueue()
    return Site.objects.get().revision


def _sample(rows: QuerySet[Term] | QuerySet[AllowedPhrase]) -> list[str]:
    return list(rows.values_list("text", flat=True)[:LOGGED_TERMS])


@_change()
def save_list(user: User | None, keyword_list: KeywordList) -> None:
    before = KeywordList.objects.filter(pk=keyword_list.pk).first()
    values = {name: getattr(keyword_list, name) for name in ("name", "category", "severity", "action", "active")}
    if news := AuditEntry.difference(before, **values) if before else values:
        keyword_list.save()
        revision = _changed(user, Action.CHANGED_LIST if before else Action.CREATED_LIST, keyword_list, **news)
        if news.get("active"):
            keyword_list.terms.update(revision=revision)


@_change()
def delete_list(user: User, keyword_list: KeywordList) -> None:
    terms = keyword_list.terms.all()
    _changed(user, Action.DELETED_LIST, keyword_list, count=terms.count(), terms=_sample(terms))
    keyword_list.delete()


def unknown(rows: QuerySet[Term] | QuerySet[AllowedPhrase], texts: Iterable[str]) -> dict[str, str]:
    """Those of the texts that are not yet among the rows, by their key."""
    by_key = {key_of(text): text for text in texts}
    if len(by_key) <= KEYS_A_QUERY:
        rows = rows.filter(key__in=by_key)
    known = set(rows.order_by().values_list("key", flat=True))
    return {key: text for key, text in by_key.items() if key not in known}


@_change()
def add_terms(user: User | None, keyword_list: KeywordList, texts: Sequence[str], exact: bool = False) -> int:
    """Returns how many of the terms were new to the list."""
    new = unknown(keyword_list.terms.all(), texts)
    if new:
        sample = list(new.values())[:LOGGED_TERMS]
        revision = _changed(user, Action.ADDED_TERMS, keyword_list, count=len(new), terms=sample)
        now = connection.ops.adapt_datetimefield_value(timezone.now())
        same: dict[str, object] = {
            "exact": exact,
            "keyword_list_id": keyword_list.pk,
            "revision": revision,
            "hits": 0,
            "overturned": 0,
        }
        same |= {"edited_by_id": user.pk if user else None, "edited": now}
        # Others' writes wait for this, and bulk_create takes several times as long.
        bulk.insert("moderation_term", ["key", "text", *same], ((*term, *same.values()) for term in new.items()))
        found = Detection.objects.values_list("key", flat=True).distinct()
        recount(new if len(new) <= KEYS_A_QUERY else new.keys() & set(found))
    return len(new)


@_change()
def edit_term(user: User, term: Term, text: str, exact: bool) -> None:
    row = Term.objects.filter(pk=term.pk)
    if not (old := row.first()) or not (changes := AuditEntry.difference(old, text=text, exact=exact)):
        return
    revision = _changed(user, Action.CHANGED_TERMS, term.keyword_list, terms=[old.text], **changes)
    row.update(text=text, key=key_of(text), exact=exact, revision=revision, edited_by=user, edited=timezone.now())
    recount([key_of(text)])


@_change()
def set_exact(user: User, keyword_list: KeywordList, terms: QuerySet[Term], exact: bool) -> int:
    terms = terms.exclude(exact=exact)
    if count := terms.count():
        details = {"count": count, "terms": _sample(terms), "exact": exact, "before": {"exact": not exact}}
        revision = _changed(user, Action.CHANGED_TERMS, keyword_list, **details)
        terms.update(exact=exact, revision=revision, edited_by=user, edited=timezone.now())
    return count


@_change()
def delete_terms(user: User, keyword_list: KeywordList, terms: QuerySet[Term]) -> int:
    sample = _sample(terms)
    if count := terms.delete()[0]:
        _changed(user, Action.DELETED_TERMS, keyword_list, count=count, terms=sample)
    return count


@_change()
def allow(user: User | None, texts: Sequence[str]) -> int:
    if new := unknown(AllowedPhrase.objects.all(), texts):
        AllowedPhrase.objects.bulk_create(
            AllowedPhrase(text=text, key=key, edited_by=user) for key, text in new.items()
        )
        _changed(user, Action.ALLOWED, None, count=len(new), terms=list(new.values())[:LOGGED_TERMS])
    return len(new)


@_change()
def disallow(user: User, phrases: QuerySet[AllowedPhrase]) -> int:
    sample = _sample(phrases)
    if count := phrases.delete()[0]:
        Site.objects.update(disallowed_revision=_changed(user, Action.DISALLOWED, None, count=count, terms=sample))
    return count


@_change()
def recount(keys: Collection[str]) -> None:
    """Counts the terms' hits afresh, and those that moderators overturned."""

    def count(condition: Q) -> Coalesce:
        detections = Detection.objects.filter(condition, key=OuterRef("key")).values("key")
        return Coalesce(Subquery(detections.annotate(count=Count("*")).values("count")), 0)

    Term.objects.filter(key__in=keys).update(hits=count(Q()), overturned=count(OVERTURNED))


@contextmanager
def counting(video_ids: Collection[int]) -> Iterator[None]:
    """Carries what the block does to the detections of these locked videos over to the terms' counts.

    It adds the difference, since counting afresh would take longer with each hit that a term has ever had.
    """
    detections = Detection.objects.filter(video__in=list(video_ids)).exclude(term="")

    def counts() -> list[Counter[str]]:
        return [Counter(detections.filter(kind).values_list("key", flat=True)) for kind in (Q(), OVERTURNED)]

    before = counts()
    yield
    hits, overturned = counts()
    hits.subtract(before[0])
    overturned.subtract(before[1])
    if changed := [key for key in hits if hits[key] or overturned[key]]:
        Site.lock()
    for key in changed:
        Term.objects.filter(key=key).update(
            hits=Greatest(F("hits") + hits[key], 0), overturned=Greatest(F("overturned") + overturned[key], 0)
        )
