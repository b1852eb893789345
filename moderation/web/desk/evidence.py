"""Arranges a video's detections, decisions and captions as pages show them."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Case, Count, F, Q, QuerySet, When, Window
from django.db.models.functions import RowNumber

from moderation.models import Decision, Detection, Severity, State, StoredCaption, Verdict, Video
from moderation.models.content.detections import EVIDENCE, FINAL
from moderation.services.deciding import review

# What most needs a decision comes first, and what people have dismissed comes last.
STAGE = Case(
    When(false_match=True, then=4),
    When(verdict=Verdict.CLEARED, then=2),
    When(verdict=Verdict.VIOLATION, then=1),
    When(withdrawn=True, then=3),
    default=0,
)
URGENCY = ["stage", "-severity", "likely", "start", "pk"]
# A caption's very first instant can round to the frame before it.
INTO_CAPTION_SECONDS = 0.1
# A moving line is still outside the picture at its start. It is shown once its first word has crossed this much of it.
CROSSED_SHARE = 0.8


class TranscriptLine(NamedTuple):
    caption: StoredCaption
    spans: list[list[int]]
    time: float  # Where a click on the line takes the player.


@dataclass
class Summary:
    """Why a video stands where it does. `detections` are by urgency, and `decisions` by age, without undone ones."""

    video: Video
    detections: Sequence[Detection]
    decisions: Sequence[Decision]

    @property
    def relevant(self) -> list[Detection]:
        """The detections that the state is about. A cleared hit is no reason for a violation."""
        real = [hit for hit in self.detections if review.is_at_issue(self.video, hit) and not hit.false_match]
        not_cleared = [detection for detection in real if detection.verdict != Verdict.CLEARED]
        return not_cleared if not_cleared or self.video.state == State.VIOLATION else real

    @property
    def severity(self) -> Severity | None:
        """That of the queue, and once the video has left it, the one that it had there."""
        severities = [Severity(hit.severity) for hit in self.relevant or self.detections if not hit.only_recorded]
        if any(decision.verdict == Verdict.FLAGGED for decision in self.decisions):
            severities.append(Severity.MEDIUM)
        if self.decisions and self.video.scan.reason:
            severities.append(Severity.LOW)
        return self.video.severity or max(severities, default=None)

    @property
    def requests(self) -> Sequence[Decision]:
        """The flags, appeals and escalations that wait for a final decision."""
        return self._after(FINAL)

    @property
    def moment(self) -> Decision | None:
        """The last decision that pointed at a moment, unless the video was cleared since."""
        return next((decision for decision in reversed(self._after([Verdict.CLEARED])) if decision.parts), None)

    @property
    def pictured(self) -> Detection | Decision | None:
        return self.moment or next(iter(self.detections), None)

    def _after(self, verdicts: Collection[str]) -> Sequence[Decision]:
        last = max((index for index, decision in enumerate(self.decisions) if decision.verdict in verdicts), default=-1)
        return self.decisions[last + 1 :]


def current_detections() -> QuerySet[Detection]:
    return Detection.objects.filter(EVIDENCE).alias(stage=STAGE).order_by(*URGENCY)


def first_of_each_term(detections: QuerySet[Detection]) -> QuerySet[Detection]:
    """Orders them so that each term appears once before any is repeated.

    `repeats` counts a term's detections, and `alike` those of them that are at the same stage.
    """
    same_term = [F("video"), F("key")]
    ranked: QuerySet[Detection] = detections.annotate(stage=STAGE).annotate(
        rank=Window(RowNumber(), partition_by=same_term, order_by=URGENCY),
        repeats=Window(Count("pk"), partition_by=same_term),
        alike=Window(Count("pk"), partition_by=[*same_term, F("stage")]),
    )
    order = ["rank", *URGENCY]
    return ranked.order_by(*order)


def groups(detections: Iterable[Detection]) -> list[list[Detection]]:
    """The repeats of each term together."""
    by_term = defaultdict(list)
    for detection in detections:
        by_term[detection.key].append(detection)
    return list(by_term.values())


def attach_leads(videos: Collection[Video]) -> None:
    """Gives each video a `summary` with one detection of each term, in two queries."""
    leads, decisions = defaultdict(list), defaultdict(list)
    for detection in first_of_each_term(current_detections().filter(video__in=videos)).filter(Q(rank=1)):
        leads[detection.video_id].append(detection)
    for decision in Decision.not_undone().filter(video__in=videos).select_related("user").order_by("pk"):
        decisions[decision.video_id].append(decision)
    for video in videos:
        vars(video)["summary"] = Summary(video, leads[video.pk], decisions[video.pk])


def transcript(video: Video, captions: Sequence[StoredCaption]) -> list[TranscriptLine]:
    until = max((caption.end for caption in captions), default=0)
    hits = video.detections.filter(withdrawn=False, false_match=False, start__lte=until)
    times: dict[str, dict[tuple[int, ...], list[tuple[float, float]]]] = defaultdict(lambda: defaultdict(list))
    for start, end, parts in hits.values_list("start", "end", "parts"):
        for part in parts:
            times[part["text"]][tuple(part["span"])].append((start, end))

    def spans(caption: StoredCaption) -> list[list[int]]:
        return [
            list(span)
            for span, shown in times[caption.text].items()
            if any(start <= caption.end and caption.start <= end for start, end in shown)
        ]

    return [TranscriptLine(caption, spans(caption), _time_to_show(video, caption)) for caption in captions]


def _time_to_show(video: Video, caption: StoredCaption) -> float:
    delay = INTO_CAPTION_SECONDS
    if caption.velocity_x or caption.velocity_y:
        side = video.width if abs(caption.velocity_x) >= abs(caption.velocity_y) else video.height
        delay = CROSSED_SHARE * side / math.hypot(caption.velocity_x, caption.velocity_y)
    return min(caption.start + delay, (caption.start + caption.end) / 2)
