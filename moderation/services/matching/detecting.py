"""Turns captions into detections, and stores them without losing what people have judged."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from django.db.models import Exists, F, OuterRef, QuerySet

from captions import matching
from captions.caption import Caption, Unread
from captions.geometry import Box
from moderation.models import Decision, Detection, Part, Severity, State, StoredCaption, Video
from moderation.models.content.detections import LONGEST_VALUE
from moderation.services.matching import sightings
from moderation.services.terms import keywords
from moderation.services.terms.rules import Match, Rules

# These are fixed once a person has given a verdict. Until then they follow the lists and the latest reading.
FROM_THE_LISTS = ("term", "key", "value", "list_name", "category", "action", "severity", "likely", "reasons")
FROM_THE_READING = ("start", "end", "parts", "appearances")


class Row(NamedTuple):
    """Just what the matcher needs of a stored caption."""

    pk: int
    text: str
    start: float
    end: float
    box: Box
    stream: int
    runners_up: Mapping[int, str]
    code: bool = False


def readings(stored: QuerySet[StoredCaption]) -> Iterator[tuple[int, str, list[Row]]]:
    """The lines of each video and method in turn. Two methods see the same lines, which are no neighbours."""
    fields = ("pk", "text", "start", "end", "x", "y", "width", "height", "stream", "runners_up", "code")
    values = stored.order_by("scan", "method", "pk").values_list("scan", "method", *fields).iterator()
    for (video_id, method), lines in groupby(values, itemgetter(0, 1)):
        rows = [
            Row(pk, text, start, end, Box(x, y, width, height), stream, dict(runners_up or ()), code)
            for _, _, pk, text, start, end, x, y, width, height, stream, runners_up, code in lines
        ]
        yield video_id, method, rows


def _find(matchers: Sequence[matching.Matcher], lines: Sequence[matching.Line]) -> list[matching.Find]:
    return [find for matcher in matchers for find in matcher.find_in(lines, every_spelling=True)]


def match_text(rules: Rules, matchers: Sequence[matching.Matcher], text: str) -> list[Match]:
    finds = _find(matchers, [Row(0, text, 0, 0, Box(0, 0, 0, 0), 0, {})])
    return rules.matches(finds, rules.listed(finds))


def detect(rules: Rules, captions: Sequence[Caption]) -> list[Detection]:
    finds = _find(rules.matchers, captions)
    matches = rules.matches(finds, rules.listed(finds))
    return [_detection(match, [captions[span.line] for span in match.find.spans]) for match in matches]


def detect_stored(
    rules: Rules, matchers: Sequence[matching.Matcher], stored: QuerySet[StoredCaption]
) -> defaultdict[int, list[Detection]]:
    """By video. Only the lines that hold a term are loaded whole."""
    flagged = []
    for video_id, method, lines in readings(stored if matchers else stored.none()):
        if finds := _find(matchers, lines):
            flagged.append((video_id, method, finds, {s.line: lines[s.line].pk for f in finds for s in f.spans}))
    listed = rules.listed(find for _, _, finds, _ in flagged for find in finds)
    whole = StoredCaption.objects.in_bulk([pk for *_, pks in flagged for pk in pks.values()])

    found: defaultdict[int, list[Detection]] = defaultdict(list)
    for video_id, method, finds, pks in flagged:
        if all(pk in whole for pk in pks.values()):  # Else the video was just deleted or read again.
            for match in rules.matches(finds, listed):
                captions = [whole[pks[span.line]].unpack() for span in match.find.spans]
                found[video_id].append(_detection(match, captions, method))
    return found


def _detection(match: Match, captions: Sequence[Caption], method: str = "") -> Detection:
    find, term, action, matched_keys = match
    pieces = [(c, span, c.locate(span.start, span.end)) for c, span in zip(captions, find.spans, strict=True)]
    parts = [
        Part(
            text=caption.text,
            span=[span.start, span.end],
            time=seen.time,
            box=None if caption.subtitle else list(seen.box),
            stream=caption.stream,
            method=method,
            moving=any(caption.velocity),
        )
        for caption, span, seen in pieces
    ]
    for part, caption in zip(parts, captions, strict=True):
        if caption.code:
            part["code"] = True
    return Detection(
        term=term.text,
        key=term.key,
        matched_keys=matched_keys,
        value=find.value[:LONGEST_VALUE],
        list_name=term.keyword_list.name,
        category=term.keyword_list.category,
        action=action,
        severity=term.keyword_list.severity,
        likely=find.likely,
        reasons=[str(reason) for reason in find.reasons],
        start=min(seen.start for *_, seen in pieces),
        end=max(seen.end for *_, seen in pieces),
        parts=parts,
    )


def with_value(text: str) -> QuerySet[Detection]:
    """The detections of a phone number, link, address or account, however it is spelled here and there."""
    spellings = matching.Matcher(map(matching.Term, matching.PATTERNS)).find(text[:LONGEST_VALUE])
    return Detection.objects.filter(value__in={text, text.lower(), *(hit.value for hit in spellings)})


def unread_text(line: Unread, method: str = "") -> Detection:
    part = Part(text="", span=[0, 0], time=line.time, box=list(line.box), stream=line.stream, method=method)
    return Detection(severity=Severity.LOW, likely=True, start=line.start, end=line.end, parts=[part])


def save(found: Mapping[int, list[Detection]], with_unread: bool = False) -> set[int]:
    """Makes `found` the locked videos' detections, keeping those that were judged. Returns the videos that changed.

    Unread text has no caption to be found in again. It goes only `with_unread`, and never if a second look saw it.
    """
    judged = Exists(Decision.evidence.through.objects.filter(detection=OuterRef("pk")))
    before = list(Detection.objects.filter(video__in=found).annotate(judged=judged).order_by("start"))
    olds: dict[int, list[Detection]] = defaultdict(list)
    for old in before:
        olds[old.video_id].append(old)

    new, changed, returned, kept = [], [], [], set()
    updates = {}
    for video_id, detections in found.items():
        for twin, detection in sightings.paired(olds[video_id], sightings.joined(detections)):
            if twin is None:
                detection.video_id = video_id
                new.append(detection)
                continue
            kept.add(twin.pk)
            if twin.withdrawn or (twin.only_recorded and not detection.only_recorded):
                returned.append(twin)
            fields = ["withdrawn", "matched_keys"]
            if not twin.verdict:
                fields += FROM_THE_LISTS
                fields += FROM_THE_READING if sightings.method(twin) == sightings.method(detection) else ()
            if news := {f: getattr(detection, f) for f in fields if getattr(detection, f) != getattr(twin, f)}:
                updates[twin.pk] = news
                changed.append(twin)

    unseen = (old for old in before if old.pk not in kept and not old.withdrawn)
    gone = [old for old in unseen if old.term or (with_unread and not sightings.method(old))]
    # The hits of an escalated video or a violation are evidence, even those that came after the decision.
    held = Video.objects.filter(pk__in={d.video_id for d in gone}, state__in=[State.ESCALATED, State.VIOLATION])
    held_ids = set(held.values_list("pk", flat=True))
    evidence = [d.pk for d in gone if d.judged or d.false_match or d.video_id in held_ids]
    with keywords.counting({d.video_id for d in (*new, *changed, *gone)}):
        for pk, news in updates.items():
            Detection.objects.filter(pk=pk).update(**news)
        Detection.objects.filter(pk__in=evidence).update(withdrawn=True)
        Detection.objects.filter(pk__in=[d.pk for d in gone], withdrawn=False).delete()
        Detection.objects.bulk_create(sorted(new, key=lambda detection: detection.start))

    to_judge = [d for d in new if not d.only_recorded] + returned
    Video.objects.filter(pk__in={d.video_id for d in to_judge}).update(version=F("version") + 1)
    return {d.video_id for d in (*new, *changed, *gone)}


def mark_matched(video_ids: Collection[int], rules: Rules) -> set[int]:
    """Notes that the locked videos were matched against the rules. Returns those whose state changes by that alone."""
    videos = Video.objects.filter(pk__in=video_ids)
    checked = rules.revision if rules.has_terms else F("checked_revision")
    videos.update(revision=rules.revision, checked_revision=checked)
    return set(videos.filter(state=State.UNCHECKED if rules.has_terms else State.CLEAN).values_list("pk", flat=True))
