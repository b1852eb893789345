"""Arranges a video's detections and captions as pages show them."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from django.db.models import Count, F, Window
from django.db.models.functions import RowNumber

from moderation.models import Detection, StoredCaption, Video
from moderation.services import repeats


class Line(NamedTuple):
    caption: StoredCaption
    spans: list[list[int]]


def _urgency(detection: Detection) -> tuple[bool, int, bool, float]:
    return not detection.open, -detection.severity, detection.likely, detection.start


def groups(detections: Iterable[Detection]) -> list[list[Detection]]:
    """The repeats of each term together, with what most needs a decision first."""
    by_term = defaultdict(list)
    for detection in sorted(detections, key=_urgency):
        by_term[detection.term].append(detection)
    return list(by_term.values())


def attach_leads(videos: Collection[Video]) -> None:
    """Gives each video `leads`: one detection of each term, with the count of its `repeats`, in a single query."""
    same_term = [F("video"), F("term")]
    firsts = Detection.objects.filter(video__in=videos).exclude(withdrawn=True, verdict="")
    firsts = firsts.annotate(
        rank=Window(RowNumber(), partition_by=same_term, order_by=["verdict", "likely", "start"]),
        repeats=Window(Count("pk"), partition_by=same_term),
    ).filter(rank=1)
    leads = defaultdict(list)
    for detection in sorted(firsts, key=_urgency):
        leads[detection.video_id].append(detection)
    for video in videos:
        vars(video)["leads"] = leads[video.pk]


def transcript(video: Video, detections: Iterable[Detection]) -> list[Line]:
    parts = defaultdict(list)
    for detection in detections:
        for part in () if detection.withdrawn else detection.parts:
            parts[part["text"]].append((detection, part["span"]))
    return [
        Line(c, [span for d, span in parts.get(c.text, ()) if d.start <= c.end and c.start <= d.end])
        for c in repeats.of_video(video)
    ]
