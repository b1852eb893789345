"""Lets an admin see what terms do before anything depends on them."""

from collections.abc import Iterable
from typing import NamedTuple

from captions import matching
from moderation.models import Detection, KeywordList, StoredCaption, Video
from moderation.services import detecting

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
    rows = detecting.rows_by_reading(StoredCaption.objects.order_by("-pk")[:NEWEST_CAPTIONS])
    if not rows:
        return Impact(0, 0, 0, [])
    matcher = matching.Matcher(terms, detecting.allowed_phrases())
    firsts = {}
    for (video_id, _method), lines in rows.items():
        lines.reverse()
        if finds := matcher.find_in(lines):
            firsts[video_id] = [(lines[span.line], span) for span in finds[0].spans]

    examples = [
        Example(video, pieces[0][0].start, [{"text": row.text, "span": [s.start, s.end]} for row, s in pieces])
        for video in Video.objects.filter(pk__in=list(firsts)[:EXAMPLES]).order_by("-pk")
        for pieces in [firsts[video.pk]]
    ]
    return Impact(len(firsts), len({video for video, _method in rows}), sum(map(len, rows.values())), examples)


class Explained(NamedTuple):
    hit: matching.Hit
    keyword_list: KeywordList
    allowed: bool

    @property
    def spans(self) -> list[tuple[int, int]]:
        return [(self.hit.start, self.hit.end)]


def explain(sentence: str) -> list[Explained]:
    """The hits of the active lists in a sentence, and those that an allowed phrase prevents."""
    rules = detecting.current_rules()
    hits = rules.matcher.find(sentence)
    prevented = [hit for hit in rules.strict_matcher.find(sentence) if hit not in hits]
    return [Explained(hit, rules.lists[hit.term], hit in prevented) for hit in (*hits, *prevented)]


def clears(phrase: str, detection: Detection) -> bool:
    """Whether allowing the phrase would make a difference to the detection's lines."""
    # The words as they were read stand in for a term that matched only through the recogniser's runners-up.
    as_read = "".join(part["text"][slice(*part["span"])] for part in detection.parts)
    terms = [matching.Term(detection.term), matching.Term(as_read)]
    return matching.Matcher(terms, [phrase]).find(detection.text) != matching.Matcher(terms).find(detection.text)
