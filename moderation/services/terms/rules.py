"""The active lists, ready to match captions.

A matcher for 100,000 terms takes seconds to build, so a process keeps it across edits. Terms that were added or edited
since then go into a second, small matcher. The database says which of the terms that were found are still listed.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from operator import attrgetter
from threading import Lock
from typing import NamedTuple

from django.db.models import QuerySet

from captions import matching
from moderation.models import AllowedPhrase, KeywordList, ListAction, Severity, Site, Term
from moderation.models.keywords import key_of

# In terms. A matcher of this size is built in about 30 ms.
SMALL_MATCHER = 1000
STRENGTHS = [ListAction.RECORD, ListAction.REVIEW, ListAction.BLOCK]


class Match(NamedTuple):
    """`term` is from the list that has the strongest `action` for this find, and of those from the most severe."""

    find: matching.Find
    term: Term
    action: ListAction
    matched_keys: Sequence[str] = ()  # Of all terms that matched in the same line, also those that gave way to another.

    @property
    def rank(self) -> int:
        return STRENGTHS.index(self.action) * len(Severity) + self.term.keyword_list.severity


def active_terms() -> QuerySet[Term]:
    return Term.objects.filter(keyword_list__in=KeywordList.objects.filter(active=True)).order_by()


def allowed_phrases() -> list[str]:
    return list(AllowedPhrase.objects.values_list("text", flat=True))


def _load(terms: QuerySet[Term]) -> list[matching.Term]:
    return [matching.Term(*row) for row in terms.values_list("text", "exact")]


def _few_terms_since(revision: int) -> list[matching.Term] | None:
    """The active terms that were added or edited after this revision, or None if there are many."""
    terms = _load(active_terms().filter(revision__gt=revision)[: SMALL_MATCHER + 1])
    return terms if len(terms) <= SMALL_MATCHER else None


class MatcherCache:
    """The matcher for all terms that were active when it was built."""

    def __init__(self) -> None:
        self._lock = Lock()  # A web server's threads wait for one of them to build it.
        self.clear()

    def clear(self) -> None:
        self._matcher, self._revision, self._size = matching.Matcher([]), 0, 0

    def matchers(self, revision: int) -> list[matching.Matcher]:
        """Together, they hold every term that is active at this revision."""
        with self._lock:
            recent = _few_terms_since(self._revision)
            # A small matcher is not worth keeping, nor is one whose terms are mostly gone.
            if recent is not None and SMALL_MATCHER < self._size < 2 * active_terms().count():
                return [self._matcher, matching.Matcher(recent)] if recent else [self._matcher]
            self.clear()
            terms = _load(active_terms())
            self._matcher, self._revision, self._size = matching.Matcher(terms), revision, len(terms)
            return [self._matcher]


matcher_cache = MatcherCache()


class Rules:
    """The active lists as they were at `revision`, or later."""

    def __init__(self, revision: int, disallowed_revision: int) -> None:
        self.revision, self._disallowed_revision = revision, disallowed_revision
        self.has_terms = active_terms().exists()
        self.allowed = allowed_phrases()

    @cached_property
    def matchers(self) -> list[matching.Matcher]:
        return [matcher.allowing(self.allowed) for matcher in matcher_cache.matchers(self.revision)]

    def has_news(self, revision: int) -> bool:
        """Whether anything can match now that did not at this revision."""
        return revision < self._disallowed_revision or active_terms().filter(revision__gt=revision).exists()

    def matchers_since(self, revision: int, keys: Collection[str]) -> list[matching.Matcher]:
        """Enough for captions that were matched at this revision, when only the terms of these keys were found."""
        terms = _few_terms_since(revision)
        if terms is None or revision < self._disallowed_revision or len(keys) > SMALL_MATCHER:
            return self.matchers
        terms += _load(active_terms().filter(key__in=keys))
        return [matching.Matcher(terms, self.allowed)] if terms else []

    def listed(self, finds: Iterable[matching.Find]) -> Mapping[str, list[Term]]:
        """The active terms that share a key with these finds, by key, with the most severe first."""
        terms = active_terms().filter(key__in={key_of(find.term) for find in finds}).select_related("keyword_list")
        by_key = defaultdict(list)
        for term in terms.order_by("-keyword_list__severity", "keyword_list__name"):
            by_key[term.key].append(term)
        return by_key

    def matches(self, finds: Iterable[matching.Find], listed: Mapping[str, list[Term]]) -> list[Match]:
        """Those finds of one text whose term is still listed. Each place counts once, for the strongest list."""
        best: dict[matching.Find, Match] = {}
        keys_by_line = defaultdict(set)
        for find in finds:
            terms = listed.get(key_of(find.term), [])
            # A term is exact only if it is so in all lists. The matchers may not know one that was edited just now.
            if any(_as_listed(find, term) or term.revision > self.revision for term in terms):
                by_list = [Match(find, term, _action(find, term, terms)) for term in terms]
                best[find] = max(by_list, key=attrgetter("rank"))
                keys_by_line[find.spans[-1].line].add(terms[0].key)
        kept = matching.one_per_place(best, rank=lambda find: best[find].rank)
        return [best[find]._replace(matched_keys=sorted(keys_by_line[find.spans[-1].line])) for find in kept]


def _as_listed(find: matching.Find, term: Term) -> bool:
    return find.exact or not term.exact


def _action(find: matching.Find, term: Term, same_key: list[Term]) -> ListAction:
    """Only a certain hit of the term as the blocking list has it blocks. A list that records widens no other."""
    flagging = [other for other in same_key if other.keyword_list.action != ListAction.RECORD]
    if term not in flagging or (flagging != same_key and not any(_as_listed(find, other) for other in flagging)):
        return ListAction.RECORD
    certain = _as_listed(find, term) and not find.likely
    return ListAction(term.keyword_list.action) if certain else ListAction.REVIEW


rules_at = lru_cache(maxsize=1)(Rules)


def current_rules() -> Rules:
    return rules_at(*Site.objects.values_list("revision", "disallowed_revision").get())
