"""Groups of videos that are copies of each other, and the index that finds a video's group."""

from collections.abc import Collection

from django.db import models
from django.db.models import Exists, OuterRef, Q

from moderation.models.content.videos import WITH_DECISION, State, Video


class CopyGroup(models.Model):
    """Each video with enough text is in one group. Groups, samples and keys change only under `Site.lock`."""

    # Deleting a video does not take its violation back.
    deleted_violation = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"group {self.pk}"

    @classmethod
    def with_violation(cls, group_ids: Collection[int]) -> set[int]:
        violation = Exists(Video.objects.filter(group=OuterRef("pk"), ruled_violation=True))
        groups = cls.objects.filter(Q(deleted_violation=True) | violation, pk__in=group_ids)
        return set(groups.values_list("pk", flat=True))


class Sample(models.Model):
    """One of a group's few videos that new videos are compared with."""

    group = models.ForeignKey(CopyGroup, models.CASCADE, related_name="samples")
    video = models.OneToOneField(Video, models.CASCADE, related_name="sample")

    def __str__(self) -> str:
        return f"sample of group {self.group_id}"


class SampleKey(models.Model):
    """The hash of a piece of a sample's text."""

    sample = models.ForeignKey(Sample, models.CASCADE, related_name="keys")
    key = models.BigIntegerField()

    class Meta:
        indexes = [models.Index(fields=["key", "sample"], name="sample_by_key")]

    def __str__(self) -> str:
        return str(self.key)


class GroupChange(models.Model):
    """The group's videos may have to enter or leave the queue. It is no foreign key, so adding one takes no lock."""

    group_id = models.BigIntegerField(db_index=True)

    def __str__(self) -> str:
        return f"change of group {self.group_id}"


def decided_first(members: models.QuerySet[Video], limit: int) -> list[Video]:
    """The first of one group's videos. Each query is ordered as an index is, and so reads only a short range of it."""
    order = list(dict.fromkeys([*WITH_DECISION, *State]))
    members = members.only("uid", "state")
    videos = list(members.order_by("group_violates")[: limit + 1])
    if len(videos) > limit:
        videos = []
        for state in order:
            videos += members.filter(state=state).order_by("-priority", "queued", "pk")[: limit - len(videos)]
    return sorted(videos, key=lambda video: (order.index(State(video.state)), video.pk))
