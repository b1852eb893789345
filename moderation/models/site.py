"""The settings of the site, and those of each moderator."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from captions.pipeline.recipe import Recipe
from moderation.models.keywords import Severity
from moderation.models.people import User


class Site(models.Model):
    """The one row of site-wide values, which a migration makes."""

    thorough = models.BooleanField(
        _("Read thoroughly"), default=False, help_text=_("Also reads text shown for a single frame. Slower.")
    )
    engine = models.CharField(_("Engine"), max_length=20, blank=True)
    # Comma-separated codes.
    languages = models.CharField(_("Languages"), max_length=200, blank=True)
    retention_days = models.PositiveSmallIntegerField(_("Delete videos after this many days"), null=True, blank=True)
    deadline_high = models.PositiveIntegerField(_("Deadline for High, in minutes"), null=True, blank=True)
    deadline_medium = models.PositiveIntegerField(_("Deadline for Medium, in minutes"), null=True, blank=True)
    deadline_low = models.PositiveIntegerField(_("Deadline for Low, in minutes"), null=True, blank=True)
    check_passed = models.FloatField(_("Percent of passed videos to check"), null=True, blank=True)
    check_decisions = models.FloatField(_("Percent of decisions to check"), null=True, blank=True)
    # Rises with each change that can alter what matches.
    revision = models.PositiveIntegerField(default=0)
    # The revision at which an allowed phrase was last removed, since when any term may match where it did not.
    disallowed_revision = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"revision {self.revision}"

    @property
    def deadlines(self) -> dict[Severity, int]:
        """In minutes, for the severities that have one."""
        minutes = zip(Severity, (self.deadline_low, self.deadline_medium, self.deadline_high), strict=True)
        return {severity: limit for severity, limit in minutes if limit}

    @property
    def has_checks(self) -> bool:
        return bool(self.check_passed or self.check_decisions)

    @property
    def recipe(self) -> Recipe:
        languages = tuple(filter(None, self.languages.split(",")))
        return Recipe(thorough=self.thorough, engine=self.engine, languages=languages)

    @classmethod
    def lock(cls) -> None:
        """Until the transaction ends, nobody else changes lists, users, tokens or settings. Lock no video after it."""
        cls.objects.select_for_update(no_key=True).get()


class SavedQueue(models.Model):
    """A moderator's own filter for the queue, as a query string."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="+")
    query = models.TextField()

    def __str__(self) -> str:
        return self.query
