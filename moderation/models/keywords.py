"""Keyword lists, their terms, and the phrases that are allowed in spite of them."""

import hashlib

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from captions.matching.lists import identity
from moderation.models.base import Addressable
from moderation.models.people import User

# Bytes. PostgreSQL indexes no more than 2,700, and normalising can make a term eighteen times as long.
LONGEST_KEY = 2000


def key_of(text: str) -> str:
    """What identifies a term or phrase. Spellings that differ only in letter case, width or spaces share it."""
    key = identity(text)
    return key if len(key.encode()) <= LONGEST_KEY else hashlib.sha256(key.encode()).hexdigest()


class Severity(models.IntegerChoices):
    LOW = 1, _("Low")
    MEDIUM = 2, _("Medium")
    HIGH = 3, _("High")


class Category(models.TextChoices):
    SCAM = "scam", _("Scam")
    GAMBLING = "gambling", _("Gambling")
    ABUSE = "abuse", _("Abuse")
    SEXUAL = "sexual", _("Sexual content")
    DRUGS = "drugs", _("Drugs")
    SPAM = "spam", _("Spam")
    OTHER = "other", _("Other")


class ListAction(models.TextChoices):
    """What a hit of a list's term does to its video."""

    REVIEW = "review", _("Send to review")
    BLOCK = "block", _("Block automatically")
    RECORD = "record", _("Record only")


class Edited(models.Model):
    """Who last changed a row, and when. There is no user for a change from the command line."""

    edited_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    edited = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True


class KeywordList(Addressable, Edited):
    name = models.CharField(_("Name"), max_length=100, unique=True)
    category = models.CharField(_("Category"), max_length=20, choices=Category, default=Category.OTHER)
    severity = models.PositiveSmallIntegerField(_("Severity"), choices=Severity, default=Severity.MEDIUM)
    action = models.CharField(
        _("Action on a hit"),
        max_length=10,
        choices=ListAction,
        default=ListAction.REVIEW,
        help_text=_(
            "Blocking rules a new video a violation at once, if its hit is certain. Likely hits and stored videos go "
            "to review. Recording keeps the hits without flagging, to try a list out."
        ),
    )
    active = models.BooleanField(_("Active"), default=True)
    starter = models.CharField(max_length=20, blank=True)  # The starter list that this began as, if any.

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("list", args=[self.uid])


class Term(Edited):
    """The two counts follow the detections that have the same `key`."""

    keyword_list = models.ForeignKey(KeywordList, models.CASCADE, related_name="terms", db_index=False)
    text = models.TextField()
    key = models.TextField(db_index=True)
    exact = models.BooleanField(_("Exact spelling only"), default=False)
    # The `Site.revision` since which the term may match where it did not before.
    revision = models.PositiveIntegerField(default=0, db_index=True)
    hits = models.PositiveIntegerField(default=0)
    overturned = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["-overturned", "-hits", "-id"]
        constraints = [models.UniqueConstraint(fields=["keyword_list", "key"], name="term_once_in_a_list")]
        indexes = [
            models.Index(fields=["keyword_list", "overturned", "hits"], name="term_noise"),
            models.Index(fields=["hits"], condition=models.Q(hits__gt=0), name="term_with_hits"),
        ]

    def __str__(self) -> str:
        return self.text


class AllowedPhrase(Edited):
    text = models.TextField()
    key = models.TextField(unique=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.text


class DismissedPhrase(models.Model):
    """A suggested term that an admin did not want."""

    key = models.TextField(unique=True)

    def __str__(self) -> str:
        return self.key
