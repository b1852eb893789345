"""Who sent which file, and under what name."""

from uuid import UUID

from django.db import models
from django.db.models import Case, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.models.base import Addressable
from moderation.models.content.videos import UNDECIDED, State, Video
from moderation.models.people import User
from moderation.models.site import Site

BATCH_FILES = 1000  # The pages that show a batch count its files.
POST_FIELDS = ("reference", "account", "title", "link")


class Result(models.TextChoices):
    """What has become of one file of a batch. Each file has exactly one."""

    MISSING = "missing", _("Not arrived")
    REFUSED = "refused", _("Refused")
    WAITING = "waiting", _("Waiting to be read")
    REVIEW = "review", _("In review")
    VIOLATION = "violation", _("Violation")
    CLEARED = "cleared", _("Cleared")
    CLEAN = "clean", _("No keywords found")
    UNCHECKED = "unchecked", _("Not checked")
    CANCELLED = "cancelled", _("Cancelled")
    DELETED = "deleted", _("Deleted")


MISSING = Q(video=None, refusal="", outcome="", cancelled=False)
ALIASED = Q(alias__isnull=False)


def upload_result(for_uploader: bool) -> Case:
    """An upload's `Result`, as a database expression.

    A cancelled file is still read if another batch waits for the same bytes. An uploader must not learn of that.
    """
    unread = Q(video=None) | Q(video__scan__finished=None)
    cancelled = Q(cancelled=True) if for_uploader else Q(cancelled=True) & unread
    lists_revision = Subquery(Site.objects.values("revision")[:1])
    conditions = {
        Result.MISSING: MISSING,
        Result.REFUSED: ~Q(refusal=""),
        Result.DELETED: ~Q(outcome=""),
        Result.CANCELLED: cancelled | Q(video__state=State.CANCELLED),
        Result.REVIEW: Q(video__state__in=UNDECIDED),
        Result.VIOLATION: Q(video__state=State.VIOLATION),
        Result.CLEARED: Q(video__state=State.CLEARED),
        Result.CLEAN: Q(video__state=State.CLEAN, video__revision=lists_revision),
        Result.UNCHECKED: Q(video__state=State.UNCHECKED, video__revision=lists_revision),
        # To be read, or to be matched against changed lists.
        Result.WAITING: Q(video__state__in=[State.WAITING, State.CLEAN, State.UNCHECKED]),
    }
    cases = [When(condition, then=Value(result.value)) for result, condition in conditions.items()]
    return Case(*cases, default=Value(Result.UNCHECKED.value))


class Batch(Addressable):
    """The files that someone sent in one go."""

    sender = models.ForeignKey(User, models.PROTECT, related_name="batches")
    name = models.CharField(max_length=255)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("batch", args=[self.uid])

    @property
    def full(self) -> bool:
        """Whether a program, which sends no batches of its own, should begin another."""
        return self.uploads.count() >= BATCH_FILES


class Upload(models.Model):
    """One file of a batch. A browser lists its files before it sends them, so a row can be there before its file.

    The file then gets a `video`, which other uploads may share, or a `refusal`. A deleted video leaves an `outcome`.
    """

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField(null=True)  # As a browser listed it, to know the file when it is sent again.
    video = models.ForeignKey(Video, models.SET_NULL, null=True, related_name="uploads")
    # The id that an upload by address was given, if its bytes then proved to be those of another video.
    alias = models.UUIDField(null=True)
    # What the sender calls the video in its own system.
    reference = models.CharField(max_length=255, blank=True, db_index=True)
    # Who posted the video on the platform, under what title, and where.
    account = models.CharField(max_length=255, blank=True, db_index=True)
    title = models.CharField(max_length=1000, blank=True)
    link = models.CharField(max_length=2000, blank=True)
    refusal = models.TextField(blank=True)
    cancelled = models.BooleanField(default=False)
    # The result and the checksum of a video that has been deleted.
    outcome = models.CharField(max_length=10, choices=Result, blank=True)
    sha256 = models.CharField(max_length=64, blank=True)
    created = models.DateTimeField(default=timezone.now)  # When the file arrived, or until then when it was listed.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["alias"], condition=ALIASED, name="upload_alias")]
        indexes = [models.Index(fields=["video"], condition=ALIASED, name="upload_aliases_of_video")]

    def __str__(self) -> str:
        return self.name

    @property
    def post(self) -> dict[str, str | None]:
        return {name: getattr(self, name) or None for name in POST_FIELDS}

    @property
    def has_web_link(self) -> bool:
        return self.link.lower().startswith(("http://", "https://"))

    @property
    def arrived(self) -> bool:
        """Also true of a file that was refused for its listed size, and so was never sent."""
        return bool(self.video_id or self.refusal or self.outcome)

    @property
    def result_label(self) -> str:
        """For an upload that was fetched with `upload_result` as its `result`."""
        return str(Result(self.result).label)  # type: ignore[attr-defined]

    @property
    def missing(self) -> bool:
        return not self.arrived and not self.cancelled


def by_id(uid: UUID) -> QuerySet[Video]:
    """The video with this id or alias. It is one query, so that it also finds a video while its id becomes an alias."""
    aliased = Upload.objects.filter(alias=uid).values("video__uid")[:1]
    return Video.objects.filter(uid=Coalesce(Subquery(aliased), Value(uid, models.UUIDField())))
