import random
import unicodedata

from moderation.models import AllowedPhrase, Term
from moderation.services.deciding import review
from moderation.services.terms import keywords
from moderation.services.uploads import intake
from tests.helpers import making


def test_the_longest_term_is_stored_once_however_far_normalising_expands_it(admin):
    expanding = [c for c in map(chr, range(0x3300, 0x3358)) if len(unicodedata.normalize("NFKC", c)) >= 5]
    term = "".join(random.Random(1).choices([*expanding, "\ufdfa"], k=200))
    assert len(unicodedata.normalize("NFKC", term).encode()) > 2700
    keyword_list = making.keyword_list(term)
    assert (keywords.add_terms(None, keyword_list, [term]), keywords.allow(admin.user, [term])) == (0, 1)
    assert Term.objects.get().text == AllowedPhrase.objects.get().text == term


def test_a_terms_counts_follow_scans_decisions_and_deletions(admin):
    def counts():
        return Term.objects.values_list("hits", "overturned").get()

    making.keyword_list("加微信")
    once, twice = making.video("请加微信"), making.video("请加微信", "快加微信")
    assert counts() == (3, 0)
    decision = review.decide(admin.user, twice.pk, twice.version, "cleared")
    review.mark_false(admin.user, once.detections.get(), True)
    assert counts() == (3, 3)
    review.undo(admin.user, decision.pk)
    assert counts() == (3, 1)
    intake.delete(admin.user, once)
    assert counts() == (2, 0)
