"""A video, and what was read in it."""

from datetime import timedelta
from typing import Self

from django.db import models
from django.db.models.functions import Now
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from captions.caption import Box, Caption, Character
from moderation.models.base import Addressable
from moderation.models.keywords import Severity
from moderation.models.people import User

# An open page renews its claim several times within this, even in a background tab, whose timers run once a minute.
CLAIM_TIME = timedelta(minutes=3)


class State(models.TextChoices):
    """Where a video stands. `states.settle` derives it from the scan, the detections and the decision."""

    REVIEW = "review", _("To review")
    ESCALATED = "escalated", _("Escalated")
    VIOLATION = "violation", _("Violation")
    CLEARED = "cleared", _("Cleared")
    CLEAN = "clean", _("No keywords found")
    WAITING = "waiting", _("Waiting to be read")
    CANCELLED = "cancelled", _("Cancelled")


class Preview(models.TextChoices):
    """How far we are with a copy that browsers can play."""

    NONE = "none"
    QUEUED = "queued"
    MAKING = "making"
    READY = "ready"
    FAILED = "failed"


class Video(Addressable):
    sha256 = models.CharField(max_length=64, unique=True)
    name = models.CharField(max_length=255)
    file = models.FileField(max_length=200)
    size = models.PositiveBigIntegerField()
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    duration = models.FloatField(null=True)
    created = models.DateTimeField(default=timezone.now, db_index=True)

    # The original's media type if browsers play it, else empty.
    media_type = models.CharField(max_length=20, blank=True)
    preview = models.CharField(max_length=10, choices=Preview, default=Preview.NONE, db_index=True)

    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    # Twice the worst undecided severity, less one if that hit is only likely.
    priority = models.PositiveSmallIntegerField(default=0)
    queued = models.DateTimeField(null=True)
    decision = models.ForeignKey("Decision", models.SET_NULL, null=True, related_name="+")
    # Rises whenever there is something new to judge, so that a page made before then cannot decide.
    version = models.PositiveIntegerField(default=0)
    # The `Site.revision` that the captions were last matched against. None until there are captions.
    revision = models.PositiveIntegerField(null=True, db_index=True)
    claimed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    claimed = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["state", "-priority", "queued"], name="video_queue")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("clip", args=[self.uid])

    @property
    def folder(self) -> str:
        """Where all files of this video lie in the storage."""
        return f"videos/{self.uid.hex[:2]}/{self.uid.hex}"

    @property
    def preview_path(self) -> str:
        return f"{self.folder}/preview.mp4"

    @property
    def undecided(self) -> bool:
        return self.state in (State.REVIEW, State.ESCALATED)

    @property
    def severity(self) -> Severity | None:
        return Severity((self.priority + 1) // 2) if self.priority else None

    @property
    def reviewer(self) -> User | None:
        """Who is deciding the clip now. Looking at one that is not in a queue keeps nobody out."""
        fresh = self.claimed and self.claimed > timezone.now() - CLAIM_TIME
        return self.claimed_by if fresh and self.undecided else None


class ScanStatus(models.TextChoices):
    QUEUED = "queued"
    SCANNING = "scanning"
    COMPLETE = "complete"
    INCOMPLETE = "incomplete"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNDER_WAY = (ScanStatus.QUEUED, ScanStatus.SCANNING)


class Task(models.Model):
    """One reading of a video, as the workers see it."""

    status = models.CharField(max_length=10, choices=ScanStatus, default=ScanStatus.QUEUED)
    long = models.BooleanField(default=False)  # For the workers that read films.
    progress = models.FloatField(default=0)
    attempts = models.PositiveSmallIntegerField(default=0)  # Those that ended with their worker's death.
    worker = models.CharField(max_length=100, blank=True)
    heartbeat = models.DateTimeField(null=True)
    queued = models.DateTimeField(db_default=Now())
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)
    seconds = models.FloatField(default=0)  # What the reading took.
    # Why not all of the video was read. Empty if it was.
    reason = models.TextField(blank=True)

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["status", "long", "queued"], name="%(class)s_due")]

    def __str__(self) -> str:
        return self.status

    @property
    def pending(self) -> bool:
        return self.status in UNDER_WAY


class Scan(Task):
    """The reading of a video, with which it shares its id.

    While a video is read again, `finished`, `reason` and the captions stay those of the reading before.
    """

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="scan")
    thorough = models.BooleanField(default=False)


class SecondLook(Task):
    """A further reading, by one of the papers' methods. It adds to the scan's captions, and spoils nothing."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="looks", db_index=False)
    method = models.CharField(max_length=10)

    class Meta(Task.Meta):
        constraints = [models.UniqueConstraint(fields=["video", "method"], name="one_look_a_method")]


class Leftover(models.Model):
    """Files that are to go when `due`, unless their video exists. Once `condemned`, it may no longer be made."""

    video_uid = models.UUIDField()
    due = models.DateTimeField(db_index=True)
    condemned = models.BooleanField(default=False)

    def __str__(self) -> str:
        return str(self.video_uid)


class StoredCaption(models.Model):
    """A `Caption`, laid out so that matching need not load the bulky `characters`."""

    scan = models.ForeignKey(Scan, models.CASCADE, related_name="captions")
    method = models.CharField(max_length=10, blank=True)  # That of the second look which read it, if one did.
    text = models.TextField()
    start = models.FloatField()
    end = models.FloatField()
    x = models.IntegerField()
    y = models.IntegerField()
    width = models.IntegerField()
    height = models.IntegerField()
    stream = models.PositiveSmallIntegerField()
    subtitle = models.BooleanField()
    confidence = models.FloatField()
    velocity_x = models.FloatField()
    velocity_y = models.FloatField()
    # [[index in the text, runners-up], ...], or null if there are none.
    runners_up = models.JSONField(null=True)
    # [[x, y, width, height, time, confidence], ...], one for each code point of the text.
    characters = models.JSONField()

    def __str__(self) -> str:
        return self.text

    @classmethod
    def pack(cls, scan_id: int, caption: Caption, method: str = "") -> Self:
        return cls(
            scan_id=scan_id,
            method=method,
            text=caption.text,
            start=caption.start,
            end=caption.end,
            **caption.box._asdict(),
            stream=caption.stream,
            subtitle=caption.subtitle,
            confidence=caption.confidence,
            velocity_x=caption.velocity[0],
            velocity_y=caption.velocity[1],
            runners_up=list(caption.runners_up.items()) or None,
            characters=[[*c.box, round(c.time, 6), round(c.confidence, 3)] for c in caption.characters],
        )

    def unpack(self) -> Caption:
        runners_up = dict(self.runners_up or ())
        characters = tuple(
            Character(text, Box(*box), time, confidence, runners_up.get(index, ""))
            for index, (text, (*box, time, confidence)) in enumerate(zip(self.text, self.characters, strict=True))
        )
        box, velocity = Box(self.x, self.y, self.width, self.height), (self.velocity_x, self.velocity_y)
        return Caption(
            self.text, self.start, self.end, box, self.confidence, characters, velocity, self.stream, self.subtitle
        )
