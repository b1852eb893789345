"""Turns captions into detections: those of a fresh scan, and after a list has changed, those of all stored videos."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, F, Min, OuterRef, QuerySet

from captions import matching
from captions.caption import Box, Caption, Unread
from moderation import keywords, states
from moderation.models import (
    AllowedPhrase,
    Decision,
    Detection,
    KeywordList,
    Part,
    Severity,
    Site,
    State,
    StoredCaption,
    Tally,
    Term,
    Video,
)

# Two readings of one video can place the same caption a few frames apart.
SAME_MOMENT_SECONDS = 0.5
# Each step of a rematch holds the database's write lock for some tens of milliseconds.
VIDEOS_A_STEP = 200


class Row(NamedTuple):
    """Just what the matcher needs of a stored caption."""

    pk: int
    text: str
    start: float
    end: float
    box: Box
    stream: int
    runners_up: Mapping[int, str]


def rows_by_video(stored: QuerySet[StoredCaption]) -> dict[int, list[Row]]:
    fields = ("scan", "pk", "text", "start", "end", "x", "y", "width", "height", "stream", "runners_up")
    rows = defaultdict(list)
    for video, pk, text, start, end, x, y, width, height, stream, runners_up in stored.values_list(*fields):
        rows[video].append(Row(pk, text, start, end, Box(x, y, width, height), stream, dict(runners_up or ())))
    return rows


def allowed_phrases() -> list[str]:
    return list(AllowedPhrase.objects.values_list("text", flat=True))


class Rules:
    """The active lists as they were at `revision` or later. With `since`, only what can match anew after that one."""

    def __init__(self, revision: int, since: int | None = None) -> None:
        self.revision = revision
        self.lists: dict[str, KeywordList] = {}
        rows = Term.objects.order_by()
        if since is not None:
            rows = rows.filter(text__in=rows.filter(revision__gt=since).values("text"))
        loose = set()
        # A term in several lists counts for the most severe, and is exact only if it is so in all of them.
        for keyword_list in KeywordList.objects.filter(active=True).order_by("severity", "-name"):
            for text, exact in rows.filter(keyword_list=keyword_list).values_list("text", "exact"):
                self.lists[text] = keyword_list
                if not exact:
                    loose.add(text)
        self.terms = [matching.Term(text, exact=text not in loose) for text in self.lists]
        self.allowed = allowed_phrases()

    @cached_property
    def matcher(self) -> matching.Matcher:
        return matching.Matcher(self.terms, self.allowed)

    @cached_property
    def strict_matcher(self) -> matching.Matcher:
        """One that knows no allowed phrase."""
        return matching.Matcher(self.terms) if self.allowed else self.matcher

    def detect(self, captions: Sequence[Caption]) -> list[Detection]:
        return [self._detection(f, [captions[span.line] for span in f.spans]) for f in self.matcher.find_in(captions)]

    def detect_stored(self, video_ids: Iterable[int]) -> dict[int, list[Detection]]:
        if not self.terms:
            return {}
        rows = rows_by_video(StoredCaption.objects.filter(scan__in=video_ids).order_by("scan", "pk"))
        finds = [
            (video_id, find, [lines[span.line].pk for span in find.spans])
            for video_id, lines in rows.items()
            for find in self.matcher.find_in(lines)
        ]
        stored = StoredCaption.objects.in_bulk({pk for *_, pks in finds for pk in pks})
        found = defaultdict(list)
        for video_id, find, pks in finds:
            if all(pk in stored for pk in pks):  # Else the video was just deleted or read again.
                found[video_id].append(self._detection(find, [stored[pk].unpack() for pk in pks]))
        return found

    def _detection(self, find: matching.Find, captions: Sequence[Caption]) -> Detection:
        pieces = [(c, span, c.locate(span.start, span.end)) for c, span in zip(captions, find.spans, strict=True)]
        parts = [
            Part(
                text=caption.text,
                span=[span.start, span.end],
                time=seen.time,
                box=None if caption.subtitle else list(seen.box),
                stream=caption.stream,
            )
            for caption, span, seen in pieces
        ]
        return Detection(
            term=find.term,
            list_name=self.lists[find.term].name,
            severity=self.lists[find.term].severity,
            likely=find.likely,
            reasons=[str(reason) for reason in find.reasons],
            start=min(seen.start for *_, seen in pieces),
            end=max(seen.end for *_, seen in pieces),
            parts=parts,
        )


rules_at = lru_cache(maxsize=1)(Rules)


def current_rules() -> Rules:
    return rules_at(Site.objects.get().revision)


def unread_text(line: Unread) -> Detection:
    part = Part(text="", span=[0, 0], time=line.time, box=list(line.box), stream=line.stream)
    return Detection(severity=Severity.LOW, likely=True, start=line.start, end=line.end, parts=[part])


def _identity(video_id: int, detection: Detection) -> tuple[object, ...]:
    return video_id, detection.term, *((part["text"], *part["span"]) for part in detection.parts)


def save(found: Mapping[int, list[Detection]], with_unread: bool = False) -> set[int]:
    """Makes `found` the videos' detections, keeping those that were judged. Returns the videos that changed."""
    judged = Exists(Decision.evidence.through.objects.filter(detection=OuterRef("pk")))
    before = list(Detection.objects.filter(video__in=found).annotate(judged=judged).order_by("start"))
    unseen = defaultdict(list)
    for old in before:
        if old.term or with_unread:
            unseen[_identity(old.video_id, old)].append(old)

    new, changed, returned = [], [], []
    for video_id, detections in found.items():
        for detection in sorted(detections, key=lambda d: d.start):
            twins = unseen[_identity(video_id, detection)]
            twin = next((old for old in twins if abs(old.start - detection.start) <= SAME_MOMENT_SECONDS), None)
            if twin is None:
                detection.video_id = video_id
                new.append(detection)
                continue
            twins.remove(twin)
            if twin.withdrawn:
                returned.append(twin)
            fields = ["withdrawn"] if twin.verdict else ["withdrawn", "severity", "list_name", "likely", "reasons"]
            if news := {f: getattr(detection, f) for f in fields if getattr(detection, f) != getattr(twin, f)}:
                Detection.objects.filter(pk=twin.pk).update(**news)
                changed.append(twin)

    gone = [old for twins in unseen.values() for old in twins if not old.withdrawn]
    Detection.objects.filter(pk__in=[old.pk for old in gone if old.judged or old.false_match]).update(withdrawn=True)
    Detection.objects.filter(pk__in=[old.pk for old in gone], withdrawn=False).delete()
    Detection.objects.bulk_create(new)

    Video.objects.filter(pk__in={d.video_id for d in (*new, *returned)}).update(version=F("version") + 1)
    Tally.add(Tally.FLAGGED, len({d.video_id for d in new if d.term} - {d.video_id for d in before if d.term}))
    keywords.recount({d.term for d in (*new, *gone)})
    return {d.video_id for d in (*new, *changed, *gone)}


def outdated() -> QuerySet[Video]:
    """The videos whose captions have not yet met today's lists."""
    return Video.objects.filter(revision__lt=Site.objects.values("revision")[:1])


def rematch() -> None:
    """The job that carries list changes to the past: first to the queue, where people look, then newest first."""
    while (since := outdated().aggregate(oldest=Min("revision"))["oldest"]) is not None:
        rules = current_rules()
        news = Rules(rules.revision, since)
        if len(news.terms) == len(rules.terms):
            news = rules
        behind = Video.objects.filter(revision__range=(since, rules.revision - 1))
        ids = [pk for pk, _ in sorted(behind.values_list("pk", "state"), key=lambda v: (v[1] != State.REVIEW, -v[0]))]
        for start in range(0, len(ids), VIDEOS_A_STEP):
            if current_rules() is not rules:
                break
            _rematch_step(behind.filter(pk__in=ids[start : start + VIDEOS_A_STEP]), rules, news)


def _rematch_step(videos: QuerySet[Video], rules: Rules, news: Rules) -> None:
    before = dict(videos.values_list("pk", "version"))
    # Most videos have no detection. Nothing can be taken from those, and only the new terms can add something.
    flagged = set(Detection.objects.filter(video__in=before).values_list("video", flat=True))
    found = rules.detect_stored(flagged) | news.detect_stored(before.keys() - flagged)
    with transaction.atomic():
        # A video that was read again while we matched its old captions is left for the next round.
        unchanged = [pk for pk, version in videos.values_list("pk", "version") if before.get(pk) == version]
        states.settle(save({pk: found.get(pk, []) for pk in unchanged}))
        Video.objects.filter(pk__in=unchanged).update(revision=rules.revision)
