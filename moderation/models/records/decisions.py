"""What was decided about a video."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.models.content.detections import Detection, Verdict
from moderation.models.content.videos import Video
from moderation.models.keywords import Category
from moderation.models.people import User


class Decision(models.Model):
    """A trigger forbids changing a decision: an undo is a row of its own.

    `previous` is the decision that stood before this one; for an undo, the one that it takes back.
    """

    video = models.ForeignKey(Video, models.CASCADE, related_name="decisions")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="decisions")  # None for an automatic block.
    verdict = models.CharField(max_length=10, choices=Verdict)
    reason = models.CharField(_("Reason"), max_length=20, choices=Category, blank=True)
    note = models.TextField(_("Note"), max_length=2000, blank=True)
    created = models.DateTimeField(default=timezone.now)
    previous = models.ForeignKey("self", models.CASCADE, null=True, related_name="followers")
    evidence = models.ManyToManyField(Detection, related_name="decisions")
    # The moment that the person pointed at, where no detection shows it: a `Part` for each line then on screen.
    parts = models.JSONField(null=True)
    tallies = models.JSONField(null=True)  # The rows that it added to `Tally`, for an undo to take back.

    def __str__(self) -> str:
        return self.verdict

    @property
    def by(self) -> str:
        return str(self.user or _("Automatic"))

    @classmethod
    def not_undone(cls) -> models.QuerySet["Decision"]:
        return Decision.objects.exclude(verdict=Verdict.UNDONE).exclude(followers__verdict=Verdict.UNDONE)

    @property
    def video_was_escalated(self) -> bool:
        return self.not_undone().filter(video=self.video_id, verdict=Verdict.ESCALATED).exists()
