"""Suggests terms that the lists lack: phrases that are frequent in missed videos and rare in those that passed.

A missed video is one that a person flagged or ruled a violation, although no term had caught it.
"""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick
from django.db.models import Exists, OuterRef, Q, QuerySet

from captions import matching
from captions.matching.lists import ListError, identity
from captions.matching.lists.terms import checked
from captions.matching.spelling import chinese
from captions.matching.starter import everyday_words
from moderation.models import Detection, DismissedPhrase, ListAction, State, StoredCaption, Term, Verdict, Video
from moderation.models.keywords import key_of
from moderation.services.matching import detecting
from moderation.services.matching.detecting import Row
from moderation.services.terms import rules

# The newest of each kind are used, and of a long video only its first lines. That bounds the page's time.
MISSED_VIDEOS, PASSED_VIDEOS, LINES_A_VIDEO = 300, 1500, 150
SUGGESTIONS = 20
MIN_VIDEOS = 2
# A phrase must be this many times as common among the missed videos as among the passed.
MIN_RATIO = 10
LONGEST_PHRASE_WORDS, LONGEST_PHRASE_CHARACTERS = 6, 30
SHORTEST_LATIN_PHRASE, SHORTEST_PHRASE = 4, 2  # In characters.

_CLAUSE = re.compile(r"[^\W_]+(?: [^\W_]+)*")
_WORD = re.compile(r"(?P<chinese>[\u4e00-\u9fff]+)|[^ \u4e00-\u9fff]+")

Transcripts = dict[int, list[Row]]


class PhraseExample(NamedTuple):
    video_id: int
    line: Row
    span: tuple[int, int]


class Suggestion(NamedTuple):
    """The examples are one for each video that the phrase would flag as a term."""

    text: str
    missed: list[PhraseExample]
    passed: list[PhraseExample]


class Suggestions(NamedTuple):
    items: list[Suggestion]
    missed_videos: int
    passed_videos: int


def suggest() -> Suggestions:
    hits = Detection.objects.filter(video=OuterRef("pk"), false_match=False, withdrawn=False).exclude(term="")
    condemned = Q(state=State.VIOLATION) | Q(state=State.REVIEW, decision__verdict=Verdict.FLAGGED)
    uncaught = ~Exists(hits.exclude(action=ListAction.RECORD))
    missed = _transcripts(Video.objects.filter(condemned, uncaught), MISSED_VIDEOS)
    if len(missed) < MIN_VIDEOS:
        return Suggestions([], len(missed), 0)
    passed = _transcripts(Video.objects.filter(state__in=[State.CLEAN, State.CLEARED]), PASSED_VIDEOS)

    found_in = _candidates(missed)
    passed_counts = _count_videos(list(found_in), passed)
    scores = {
        text: _score(len(videos), len(missed), passed_counts[text], len(passed)) for text, videos in found_in.items()
    }
    texts = _choose({text: score for text, score in scores.items() if score > 0}, found_in)

    # The real matcher has the last word, since it sees through disguises and knows where words end.
    matcher = matching.Matcher(map(matching.Term, texts), rules.allowed_phrases())
    in_missed, in_passed = _examples(matcher, missed), _examples(matcher, passed if texts else {})
    items = [
        Suggestion(text, in_missed[text], in_passed[text])
        for text in texts
        if _score(len(in_missed[text]), len(missed), len(in_passed[text]), len(passed)) > 0
    ]
    return Suggestions(items, len(missed), len(passed))


def dismiss(text: str) -> None:
    DismissedPhrase.objects.get_or_create(key=key_of(text))


def _transcripts(videos: QuerySet[Video], most: int) -> Transcripts:
    ids = list(videos.order_by("-pk").values_list("pk", flat=True)[:most])
    lines: Transcripts = {video_id: [] for video_id in ids}
    for video_id, _method, rows in detecting.readings(StoredCaption.objects.filter(scan__in=ids)):
        lines[video_id] += rows[:LINES_A_VIDEO]
    return lines


def _phrases(line: str) -> Iterator[str]:
    """Each run of a few words within one clause."""
    for clause in _CLAUSE.findall(identity(line)):
        words: list[range] = []
        for piece in _WORD.finditer(clause):
            parts = chinese.words(piece[0]) if piece["chinese"] else [range(len(piece[0]))]
            words += [range(piece.start() + part.start, piece.start() + part.stop) for part in parts]
        for number, first in enumerate(words):
            for last in words[number : number + LONGEST_PHRASE_WORDS]:
                phrase = clause[first.start : last.stop]
                shortest = SHORTEST_LATIN_PHRASE if phrase.isascii() else SHORTEST_PHRASE
                if shortest <= len(phrase) <= LONGEST_PHRASE_CHARACTERS:
                    yield phrase


def _candidates(missed: Transcripts) -> dict[str, set[int]]:
    """The phrases and contact details of several missed videos, with those videos."""
    contacts = matching.Matcher(map(matching.Term, matching.PATTERNS))
    found_in = defaultdict(set)
    for video_id, lines in missed.items():
        finds = contacts.find_in(lines)
        with_contact = {span.line for find in finds for span in find.spans}
        others = {line.text for number, line in enumerate(lines) if number not in with_contact}
        for text in {phrase for other in others for phrase in _phrases(other)} | {find.value for find in finds}:
            found_in[text].add(video_id)
    frequent = [text for text, videos in found_in.items() if len(videos) >= MIN_VIDEOS and _can_be_listed(text)]
    return {text: found_in[text] for text in set(frequent) - set(everyday_words(frequent))}


def _can_be_listed(text: str) -> bool:
    try:
        return bool(checked(text))
    except ListError:
        return False


def _count_videos(texts: Sequence[str], videos: Transcripts) -> dict[str, int]:
    """In how many of the videos each text stands as it is written."""
    counts, automaton = dict.fromkeys(texts, 0), AhoCorasick(texts)
    for lines in videos.values():
        transcript = "\n".join(line.text for line in lines).casefold()
        for text in set(automaton.find_matches_as_strings(transcript, overlapping=True)):
            counts[text] += 1
    return counts


def _score(in_missed: int, missed: int, in_passed: int, passed: int) -> float:
    """The missed videos that hold a phrase, times the log of how much rarer it is elsewhere. 0 if it is common."""
    ratio = (in_missed / missed) / ((in_passed + 1) / (passed + 1))
    if in_missed < MIN_VIDEOS or (in_passed and ratio < MIN_RATIO):
        return 0
    return in_missed * math.log(1 + ratio)


def _choose(scores: dict[str, float], found_in: dict[str, set[int]]) -> list[str]:
    """The best first. Videos that an earlier phrase covers count for little, so one campaign cannot fill the page."""
    settled = set(DismissedPhrase.objects.values_list("key", flat=True))
    best = sorted(scores, key=lambda text: (-scores[text], -len(text), text))
    listed = Term.objects.filter(key__in=[key_of(text) for text in best[: 100 * SUGGESTIONS]])
    settled |= set(listed.values_list("key", flat=True))
    remaining = [text for text in best if not _overlaps(text, settled)]
    chosen: list[str] = []
    covered: set[int] = set()

    def gain(text: str) -> tuple[float, float]:
        return scores[text] * len(found_in[text] - covered) / len(found_in[text]), scores[text]

    while remaining and len(chosen) < SUGGESTIONS:
        chosen.append(max(remaining, key=gain))
        covered |= found_in[chosen[-1]]
        remaining = [text for text in remaining if not _overlaps(text, chosen[-1:])]
    return chosen


def _overlaps(text: str, others: Collection[str]) -> bool:
    key = identity(text)
    return any(key in other or other in key for other in map(identity, others))


def _examples(matcher: matching.Matcher, videos: Transcripts) -> defaultdict[str, list[PhraseExample]]:
    examples = defaultdict(list)
    for video_id, lines in videos.items():
        hits = [(line, hit) for line in lines for hit in matcher.find(line.text, every_spelling=True)]
        firsts = {hit.term: (line, hit) for line, hit in reversed(hits)}
        for text, (line, hit) in firsts.items():
            examples[text].append(PhraseExample(video_id, line, (hit.start, hit.end)))
    return examples
