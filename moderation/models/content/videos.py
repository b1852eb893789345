"""A video, and where it stands."""

from datetime import timedelta

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.models.base import Addressable
from moderation.models.keywords import Severity
from moderation.models.people import User

# An open page renews its claim several times within this, even in a background tab, whose timers run once a minute.
CLAIM_TIME = timedelta(minutes=3)
# Videos that were read before the upgrade, or that came from an older backup.
UNINDEXED = models.Q(indexed=False, revision__isnull=False)


class State(models.TextChoices):
    """Where a video stands. `states.settle` derives it from the scan, the detections and the decision."""

    REVIEW = "review", _("To review")
    ESCALATED = "escalated", _("Escalated")
    VIOLATION = "violation", _("Violation")
    CLEARED = "cleared", _("Cleared")
    CLEAN = "clean", _("No keywords found")
    UNCHECKED = "unchecked", _("Not checked: no active keywords")
    WAITING = "waiting", _("Waiting to be read")
    CANCELLED = "cancelled", _("Cancelled")


UNDECIDED = (State.REVIEW, State.ESCALATED)  # A person has to look.
WITH_DECISION = (State.VIOLATION, State.CLEARED, State.ESCALATED)  # What a report gives as its `decision`.


class Video(Addressable):
    # None, with an empty `file`, until a video that was sent by address has been fetched.
    sha256 = models.CharField(max_length=64, unique=True, null=True, blank=True)
    name = models.CharField(max_length=255)
    file = models.FileField(max_length=200)
    size = models.PositiveBigIntegerField()
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    duration = models.FloatField(null=True)
    created = models.DateTimeField(default=timezone.now, db_index=True)
    changed = models.DateTimeField(default=timezone.now, db_index=True)  # In any way. Retention counts from this.

    # The original's media type if browsers play it, else empty.
    media_type = models.CharField(max_length=20, blank=True)

    state = models.CharField(max_length=10, choices=State, default=State.WAITING, db_index=True)
    # Twice the worst undecided severity, less one if that hit is only likely.
    priority = models.PositiveSmallIntegerField(default=0)
    queued = models.DateTimeField(null=True)
    decision = models.ForeignKey("Decision", models.SET_NULL, null=True, related_name="+")
    # Rises whenever there is something new to judge, so that a page made before then cannot decide.
    version = models.PositiveIntegerField(default=0)
    # The `Site.revision` that the captions were last matched against. None until there are captions.
    revision = models.PositiveIntegerField(null=True)
    # The last such revision that had an active term. None if no list has ever checked the video.
    checked_revision = models.PositiveIntegerField(null=True)
    claimed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    claimed = models.DateTimeField(null=True)

    # None if the video has too little text to tell its copies by, or is not `indexed` yet.
    group = models.ForeignKey("CopyGroup", models.DO_NOTHING, null=True, related_name="videos", db_index=False)
    indexed = models.BooleanField(db_default=False)
    # The last final decision is a violation. This stays true during an appeal.
    ruled_violation = models.BooleanField(db_default=False)
    # Some video of the group was ruled a violation, as of the last `states.settle`.
    group_violates = models.BooleanField(db_default=False)

    class Meta:
        indexes = [
            models.Index(fields=["state", "-priority", "queued"], name="video_queue"),
            models.Index(fields=["revision", "-id"], name="video_rematch"),
            models.Index(fields=["group", "state", "-priority", "queued", "id"], name="video_copies"),
            models.Index(fields=["group", "group_violates"], name="video_group_violates"),
            models.Index(fields=["group"], condition=models.Q(ruled_violation=True), name="video_violations"),
            models.Index(fields=["ruled_violation", "id"], condition=UNINDEXED, name="video_unindexed"),
        ]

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
    def has_preview(self) -> bool:
        return hasattr(self, "preview") and self.preview.ready

    @property
    def undecided(self) -> bool:
        return self.state in UNDECIDED

    @property
    def copies(self) -> models.QuerySet["Video"]:
        return Video.objects.filter(group=self.group_id).exclude(pk=self.pk) if self.group_id else Video.objects.none()

    @property
    def copies_violation(self) -> bool:
        """Whether it is a copy of a violation, and has no final decision of its own."""
        return self.group_violates and not self.ruled_violation and self.state != State.CLEARED

    @property
    def severity(self) -> Severity | None:
        return Severity((self.priority + 1) // 2) if self.priority else None

    @property
    def reviewer(self) -> User | None:
        """Who is deciding the video now. Looking at one that is not in a queue keeps nobody out."""
        fresh = self.claimed and self.claimed > timezone.now() - CLAIM_TIME
        return self.claimed_by if fresh and self.undecided else None


class Leftover(models.Model):
    """Files that are to go when `due`, unless their video exists. Once `condemned`, it may no longer be made."""

    video_uid = models.UUIDField()
    due = models.DateTimeField(db_index=True)
    condemned = models.BooleanField(default=False)

    def __str__(self) -> str:
        return str(self.video_uid)
