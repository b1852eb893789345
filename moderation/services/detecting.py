"""Turns captions into detections: those of a fresh scan, and after a list has changed, those of all stored videos."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from threading import RLock
from typing import NamedTuple

from django.db import transaction
from django.db.models import Exists, F, Max, Min, OuterRef, QuerySet

from captions import matching
from captions.caption import Caption, Unread
from captions.geometry import Box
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
from moderation.services import keywords, sightings, states

# Each step of a rematch holds the database's write lock for some tens of milliseconds.
VIDEOS_A_STEP = 200
# The rules of a large list take seconds and much memory, so a web server's threads wait for one to build them.
_building = RLock()


class Row(NamedTuple):
    """Just what the matcher needs of a stored caption."""

    pk: int
    text: str
    start: float
    end: float
    box: Box
    stream: int
    runners_up: Mapping[int, str]


def rows_by_reading(stored: QuerySet[StoredCaption]) -> dict[tuple[int, str], list[Row]]:
    """By video and method. Two methods see the same lines, which must not be taken for each other's neighbours."""
    fields = ("scan", "method", "pk", "text", "start", "end", "x", "y", "width", "height", "stream", "runners_up")
    rows = defaultdict(list)
    for video, method, pk, text, start, end, x, y, width, height, stream, runners_up in stored.values_list(*fields):
        box = Box(x, y, width, height)
        rows[video, method].append(Row(pk, text, start, end, box, stream, dict(runners_up or ())))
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
        with _building:
            return vars(self).get("matcher") or matching.Matcher(self.terms, self.allowed)

    @cached_property
    def strict_matcher(self) -> matching.Matcher:
        """One that knows no allowed phrase."""
        return matching.Matcher(self.terms) if self.allowed else self.matcher

    def detect(self, captions: Sequence[Caption]) -> list[Detection]:
        return [self._detection(f, [captions[span.line] for span in f.spans]) for f in self.matcher.find_in(captions)]

    def detect_stored(self, video_ids: Iterable[int]) -> dict[int, list[Detection]]:
        return self.detect_rows(StoredCaption.objects.filter(scan__in=video_ids))

    def detect_rows(self, rows: QuerySet[StoredCaption]) -> defaultdict[int, list[Detection]]:
        found: defaultdict[int, list[Detection]] = defaultdict(list)
        if not self.terms:
            return found
        finds = [
            (video_id, method, find, [lines[span.line].pk for span in find.spans])
            for (video_id, method), lines in rows_by_reading(rows.order_by("scan", "pk")).items()
            for find in self.matcher.find_in(lines)
        ]
        stored = StoredCaption.objects.in_bulk({pk for *_, pks in finds for pk in pks})
        for video_id, method, find, pks in finds:
            if all(pk in stored for pk in pks):  # Else the video was just deleted or read again.
                found[video_id].append(self._detection(find, [stored[pk].unpack() for pk in pks], method))
        return found

    def _detection(self, find: matching.Find, captions: Sequence[Caption], method: str = "") -> Detection:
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
    with _building:
        return rules_at(Site.objects.get().revision)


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
    for video_id, detections in found.items():
        for twin, detection in sightings.paired(olds[video_id], detections):
            if twin is None:
                detection.video_id = video_id
                new.append(detection)
                continue
            kept.add(twin.pk)
            if twin.withdrawn:
                returned.append(twin)
            fields = ["withdrawn"] if twin.verdict else ["withdrawn", "severity", "list_name", "likely", "reasons"]
            if news := {f: getattr(detection, f) for f in fields if getattr(detection, f) != getattr(twin, f)}:
                Detection.objects.filter(pk=twin.pk).update(**news)
                changed.append(twin)

    unseen = (old for old in before if old.pk not in kept and not old.withdrawn)
    gone = [old for old in unseen if old.term or (with_unread and not sightings.method(old))]
    with keywords.counting({d.video_id for d in (*new, *gone)}):
        Detection.objects.filter(pk__in=[d.pk for d in gone if d.judged or d.false_match]).update(withdrawn=True)
        Detection.objects.filter(pk__in=[d.pk for d in gone], withdrawn=False).delete()
        Detection.objects.bulk_create(sorted(new, key=lambda detection: detection.start))

    Video.objects.filter(pk__in={d.video_id for d in (*new, *returned)}).update(version=F("version") + 1)
    Tally.add(Tally.FLAGGED, len({d.video_id for d in new if d.term} - {d.video_id for d in before if d.term}))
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


def catch_up(videos: QuerySet[Video]) -> None:
    """Rematches just these videos, if they need it, ahead of the job."""
    while ids := list(outdated().filter(pk__in=videos.values("pk")).values_list("pk", flat=True)[:VIDEOS_A_STEP]):
        rules = current_rules()
        _rematch_step(Video.objects.filter(pk__in=ids, revision__lt=rules.revision), rules, rules)


def _readings(videos: QuerySet[Video]) -> set[tuple[int, int, object]]:
    """Each video's id, and what changes when it gets other captions."""
    return set(videos.values_list("pk", "version").annotate(looked=Max("looks__finished")))


def _rematch_step(videos: QuerySet[Video], rules: Rules, news: Rules) -> None:
    before = _readings(videos)
    ids = {pk for pk, *_ in before}
    # Most videos have no detection. Nothing can be taken from those, and only the new terms can add something.
    flagged = set(Detection.objects.filter(video__in=ids).values_list("video", flat=True))
    found = rules.detect_stored(flagged) | news.detect_stored(ids - flagged)
    with transaction.atomic():
        states.lock(Video.objects.filter(pk__in=ids))
        # A video that was read again while we matched its old captions is left for the next round.
        unchanged = [pk for pk, *_ in before & _readings(videos)]
        states.settle(save({pk: found.get(pk, []) for pk in unchanged}))
        Video.objects.filter(pk__in=unchanged).update(revision=rules.revision)
