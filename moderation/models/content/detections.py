"""What was found in a video."""

from typing import NotRequired, TypedDict

from django.db import models
from django.utils.translation import gettext_lazy as _

from moderation.models.content.videos import Video
from moderation.models.keywords import Category, ListAction, Severity

LONGEST_VALUE = 500  # Characters. A QR code can hold thousands, and PostgreSQL indexes at most 2,700 bytes.


class Verdict(models.TextChoices):
    VIOLATION = "violation", _("Violation")
    CLEARED = "cleared", _("Cleared")
    ESCALATED = "escalated", _("Escalated")
    FLAGGED = "flagged", _("Flagged by hand")
    REOPENED = "reopened", _("Reopened on appeal")
    UNDONE = "undone", _("Undone")


FINAL = (Verdict.VIOLATION, Verdict.CLEARED)


class Part(TypedDict):
    """The piece `text[span[0]:span[1]]` of a caption, which the frame at `time` shows in `box`.

    A line of a subtitle track is in no frame, and has no box.
    """

    text: str
    span: list[int]
    time: float
    box: list[int] | None
    stream: int
    method: NotRequired[str]
    moving: NotRequired[bool]
    code: NotRequired[bool]


# The detections that pages, exports and reports show. One that was withdrawn matters only to a decision in force.
EVIDENCE = models.Q(withdrawn=False) | models.Q(video__decision__isnull=False)


class Detection(models.Model):
    """One sighting of a term or, if `term` is empty, of a line in a script that we cannot read.

    It holds its own copy of the evidence, and so outlives both the term and the captions.
    """

    video = models.ForeignKey(Video, models.CASCADE, related_name="detections")
    term = models.TextField(blank=True)
    key = models.TextField(blank=True)  # The term's, which stays the same if its letter case is edited.
    # The plain form of a phone number, link, address, account or QR payload, which all of its spellings share.
    value = models.CharField(max_length=LONGEST_VALUE, blank=True, db_index=True)
    # The keys of all terms that matched in this line, though each place counts once. A rematch tries them again.
    matched_keys = models.JSONField(default=list)
    list_name = models.CharField(max_length=100, blank=True)
    category = models.CharField(max_length=20, choices=Category, blank=True)
    # The list's, except that a hit which is not certain enough to block is for review.
    action = models.CharField(max_length=10, choices=ListAction, default=ListAction.REVIEW)
    severity = models.PositiveSmallIntegerField(choices=Severity)
    likely = models.BooleanField(default=False)
    reasons = models.JSONField(default=list)
    start = models.FloatField()
    end = models.FloatField()
    # A list of `Part`: several if the term is broken over lines, or is an `a+b`.
    parts = models.JSONField()
    # More than one if the line keeps coming back, as a bouncing watermark does. `parts` are then of the surest.
    appearances = models.PositiveIntegerField(default=1)

    # Violation or cleared, from the last such decision that covered this detection. Empty while there is none.
    verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
    false_match = models.BooleanField(default=False)
    # Today's lists and captions no longer give this detection. It stays as evidence for a decision.
    withdrawn = models.BooleanField(default=False)

    class Meta:
        indexes = [models.Index(fields=["key", "verdict", "false_match"], name="detection_by_key")]

    def __str__(self) -> str:
        return self.term

    @property
    def text(self) -> str:
        """The lines that hold the term, each once."""
        return " ".join(dict.fromkeys(part["text"] for part in self.parts))

    @property
    def length(self) -> float:
        return self.end - self.start

    @property
    def only_recorded(self) -> bool:
        return self.action == ListAction.RECORD

    @property
    def open(self) -> bool:
        return not (self.verdict or self.withdrawn)
