"""Spot checks: a second person's verdict on a video that was drawn at random."""

from django.db import models
from django.db.models import F, Q
from django.urls import reverse

from moderation.models.base import Addressable
from moderation.models.content.detections import Verdict
from moderation.models.content.videos import Video
from moderation.models.keywords import Category
from moderation.models.people import User
from moderation.models.records.decisions import Decision

# Written as "IS NOT NULL", this would have SQLite walk the index of `video`, and so through all checks.
HAS_VIDEO = ~Q(video=None)
WAITING = Q(verdict="") & HAS_VIDEO
UNRULED = Q(disputed=True, ruling="") & HAS_VIDEO


class PassedVideo(models.Model):
    """A video that has had its one chance of being drawn, also if spot checks were off then."""

    video = models.OneToOneField(Video, models.CASCADE, primary_key=True, related_name="+")

    def __str__(self) -> str:
        return str(self.video_id)


class SpotCheck(Addressable):
    """The check of a final decision or, if `first_verdict` is empty, of a passed video.

    It holds all that reports need, and outlives its video.
    """

    video = models.ForeignKey(Video, models.SET_NULL, null=True, related_name="checks")
    # When it was drawn: in quarters of an hour as for `Tally`, and in days since 1970.
    quarter = models.IntegerField()
    day = models.IntegerField()
    percent = models.FloatField()  # Its chance of being drawn.

    decision = models.ForeignKey(Decision, models.SET_NULL, null=True, related_name="+")
    first_verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
    decider = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    list_name = models.CharField(max_length=100, blank=True)

    # Who has it open, or has answered it.
    checker = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    claimed = models.DateTimeField(null=True)
    # Who has opened the check or the video's own page. It is not offered to them after that.
    seen_by = models.ManyToManyField(User, related_name="+")
    verdict = models.CharField(max_length=10, choices=Verdict, blank=True)
    reason = models.CharField(max_length=20, choices=Category, blank=True)
    note = models.TextField(blank=True)
    # The decision that the checker made by finding a violation in a passed video.
    finding = models.ForeignKey(Decision, models.SET_NULL, null=True, related_name="+")
    # Whether a passed video is a violation: by the checker's verdict, until a ruling or a decision follows it.
    missed = models.BooleanField(null=True)

    disputed = models.BooleanField(default=False)
    ruling = models.CharField(max_length=10, choices=Verdict, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["uid"], condition=WAITING, name="check_waiting"),
            models.Index(fields=["checker"], condition=Q(verdict=""), name="check_open"),
            models.Index(fields=["id"], condition=UNRULED, name="check_unruled"),
            # The report reads this index in order, so it needs neither the table nor a sort.
            models.Index(fields=["first_verdict", "day", "percent", "missed", "quarter"], name="check_report"),
        ]

    def __str__(self) -> str:
        return str(self.uid)

    def get_absolute_url(self) -> str:
        return reverse("check", args=[self.uid])

    @classmethod
    def waiting(cls) -> models.QuerySet["SpotCheck"]:
        return SpotCheck.objects.filter(WAITING)

    @classmethod
    def disputes(cls) -> models.QuerySet["SpotCheck"]:
        """The disagreements that wait for an admin. One ends by itself if the video gets the checker's verdict."""
        return SpotCheck.objects.filter(UNRULED).exclude(video__state=F("verdict"))
