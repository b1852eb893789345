"""Lets an admin see what terms do before anything depends on them."""

from collections.abc import Iterable
from typing import NamedTuple

from captions import matching
from captions.geometry import Box
from moderation.models import Detection, ListAction, StoredCaption, Term, Video
from moderation.services.matching import detecting
from moderation.services.terms import rules

# As many as are loaded and matched in about a second.
NEWEST_CAPTIONS = 20_000
EXAMPLES = 8


class Example(NamedTuple):
    video: Video
    time: float
    parts: list[dict[str, object]]


class Impact(NamedTuple):
    flagged: int
    videos: int
    captions: int
    examples: list[Example]


def impact(terms: Iterable[matching.Term]) -> Impact:
    """How many videos the terms would flag among the newest captions."""
    newest = StoredCaption.objects.order_by("-pk").values_list("pk", flat=True)
    oldest_pk = newest[NEWEST_CAPTIONS - 1 :].first() or 0
    readings = list(detecting.readings(StoredCaption.objects.filter(pk__gte=oldest_pk)))
    if not readings:
        return Impact(0, 0, 0, [])
    matcher = matching.Matcher(terms, rules.allowed_phrases())
    firsts = {}
    for video_id, _method, lines in readings:
        if finds := matcher.find_in(lines):
            firsts[video_id] = [(lines[span.line], span) for span in finds[0].spans]

    examples = [
        Example(video, pieces[0][0].start, [{"text": row.text, "span": [s.start, s.end]} for row, s in pieces])
        for video in Video.objects.filter(pk__in=sorted(firsts)[-EXAMPLES:]).order_by("-pk")
        for pieces in [firsts[video.pk]]
    ]
    videos = {video_id for video_id, _method, _lines in readings}
    return Impact(len(firsts), len(videos), sum(len(lines) for _id, _method, lines in readings), examples)


class Explained(NamedTuple):
    find: matching.Find
    term: Term
    action: ListAction
    allowed: bool

    @property
    def spans(self) -> list[tuple[int, int]]:
        return [(span.start, span.end) for span in self.find.spans]


def explain(sentence: str) -> list[Explained]:
    """The hits of the active lists in a sentence, and those that an allowed phrase prevents."""
    current = rules.current_rules()
    kept = detecting.match_text(current, current.matchers, sentence)
    every = detecting.match_text(current, [matcher.allowing(()) for matcher in current.matchers], sentence)
    finds = [match.find for match in kept]
    prevented = [match for match in every if match.find not in finds]
    return [Explained(m.find, m.term, m.action, allowed=m.find not in finds) for m in (*kept, *prevented)]


def clears(phrase: str, detection: Detection) -> bool:
    """Whether allowing the phrase would make a difference to the detection's lines."""
    # The words as they were read stand in for a term that matched only through the recogniser's runners-up.
    as_read = "".join(part["text"][slice(*part["span"])] for part in detection.parts)
    terms = [matching.Term(detection.term), matching.Term(as_read)]
    lines = [detecting.Row(0, detection.text, 0, 0, Box(0, 0, 0, 0), 0, {}, detection.parts[0].get("code", False))]
    return matching.Matcher(terms, [phrase]).find_in(lines) != matching.Matcher(terms).find_in(lines)
