"""Puts each video into the group of its copies, and carries a violation over to the rest of its group.

A video is compared with a group's samples only, never with its other members. So the cost does not grow with the
group, and a chain of small changes cannot lead from one advert to another.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Collection

from django.db import transaction
from django.db.models import Count, QuerySet

from captions.copies.fingerprint import COMPARED_SECONDS, Fingerprint, Overlap, Shown, copies_among, fingerprint
from moderation.models import CopyGroup, GroupChange, Sample, SampleKey, Site, StoredCaption, Video
from moderation.models.content.videos import UNINDEXED
from moderation.queues import Job
from moderation.services import states

KEYS_A_SAMPLE = 16  # A copy that keeps a third of them is missed once in 600 times.
SAMPLES_A_KEY = 8  # A key that so many have is common text. Not storing it again bounds the cost of a search.
SEARCHED_KEYS = 300
CANDIDATES = 6
SAMPLES_A_GROUP = 3
# A group's first video may be a trimmed one. A copy of it becomes a sample too if the first has a share of its text
# in this range. With less, the copy may be two adverts in a row.
FULLER_COPY_SHARES = (0.55, 0.9)
SUBTITLE_HEIGHT = 0.05  # Of the picture. A line of a subtitle track has no box.
VIDEOS_A_STEP = 100  # So that no step holds SQLite's one lock for long.
TURN_SECONDS = 1  # The worker has other jobs too. The reconciler starts the next turn.


def captions_of(videos: Collection[Video]) -> dict[int, list[Shown]]:
    heights = {video.pk: max(video.height, 1) for video in videos}
    stored = StoredCaption.objects.filter(scan__in=heights, method="", code=False, start__lt=COMPARED_SECONDS)
    fields = ("scan", "text", "start", "end", "y", "height", "confidence", "subtitle")
    captions = defaultdict(list)
    for pk, text, start, end, y, height, confidence, subtitle in stored.order_by("pk").values_list(*fields):
        middle, share = (0.5, SUBTITLE_HEIGHT) if subtitle else ((y + height / 2) / heights[pk], height / heights[pk])
        captions[pk].append(Shown(text, start, end, middle, share, confidence))
    return captions


def fingerprints(videos: Collection[Video]) -> dict[int, Fingerprint]:
    captions = captions_of(videos)
    return {video.pk: fingerprint(captions[video.pk], video.duration or 0) for video in videos}


def find(ours: Fingerprint) -> tuple[Sample, Overlap] | None:
    """The sample that the fingerprint is a copy of. Of several, one with a violation wins, and then the closest."""
    matches = SampleKey.objects.filter(key__in=ours.keys()[:SEARCHED_KEYS]).values("sample").annotate(keys=Count("key"))
    ids = [match["sample"] for match in matches.order_by("-keys", "sample")[:CANDIDATES]]
    samples = {sample.video_id: sample for sample in Sample.objects.filter(pk__in=ids).select_related("video")}
    copies = copies_among(ours, fingerprints([sample.video for sample in samples.values()]))
    violating = CopyGroup.with_violation([samples[pk].group_id for pk in copies])

    def rank(pk: int) -> tuple[bool, float, int]:
        return samples[pk].group_id in violating, min(copies[pk].ours, copies[pk].theirs), -pk

    best = max(copies, key=rank, default=None)
    return None if best is None else (samples[best], copies[best])


def index(video_id: int) -> None:
    """Groups the locked video by its stored captions. No other video may be locked afterwards."""
    row = Video.objects.filter(pk=video_id)
    video = row.get()
    ours = fingerprints([video])[video_id]
    row.update(indexed=True)
    if not (ours.is_distinctive or video.group_id):
        return
    Site.lock()  # Else two copies that are read at once would each start a group.
    if Sample.objects.filter(video=video).exists() and video.copies.exists():
        return
    _leave(video)
    if not ours.is_distinctive:
        return
    if found := find(ours):
        sample, overlap = found
        row.update(group=sample.group_id)
        # Also covers a violation that is being decided at this moment, which neither transaction sees of the other.
        states.note_change([sample.group_id])
        if _is_fuller(sample, overlap):
            _add_sample(sample.group_id, video, ours)
    else:
        group = CopyGroup.objects.create()
        row.update(group=group)
        _add_sample(group.pk, video, ours)


def _is_fuller(sample: Sample, overlap: Overlap) -> bool:
    ids = list(Sample.objects.filter(group=sample.group_id).order_by("pk").values_list("pk", flat=True))
    least, most = FULLER_COPY_SHARES
    adds_text = least <= overlap.ours <= most < overlap.theirs
    return adds_text and sample.pk == ids[0] and len(ids) < SAMPLES_A_GROUP


def _add_sample(group_id: int, video: Video, ours: Fingerprint) -> None:
    keys = ours.keys()[:SEARCHED_KEYS]
    uses = Counter(SampleKey.objects.filter(key__in=keys).values_list("key", flat=True))
    sample = Sample.objects.create(group_id=group_id, video=video)
    free = [key for key in keys if uses[key] < SAMPLES_A_KEY]
    SampleKey.objects.bulk_create(SampleKey(sample=sample, key=key) for key in free[:KEYS_A_SAMPLE])


def remove(video_id: int) -> None:
    """To be called under the video's lock, just before it is deleted."""
    video = Video.objects.get(pk=video_id)
    if video.group_id:
        Site.lock()
        if video.ruled_violation:
            CopyGroup.objects.filter(pk=video.group_id).update(deleted_violation=True)
        _leave(video)


def _leave(video: Video) -> None:
    """A copy takes over the video's place as a sample. The last video takes its group with it."""
    if not video.group_id:
        return
    Video.objects.filter(pk=video.pk).update(group=None)
    if not video.copies.exists():
        CopyGroup.objects.filter(pk=video.group_id).delete()
        return
    states.note_change([video.group_id])
    if sample := Sample.objects.filter(video=video).first():
        if successor := video.copies.filter(sample=None).order_by("pk").first():
            Sample.objects.filter(pk=sample.pk).update(video=successor)
        else:
            sample.delete()


def unindexed() -> QuerySet[Video]:
    return Video.objects.filter(UNINDEXED)


def _next_unindexed() -> int | None:
    """Violations go first, so that their new copies are caught soon after an upgrade."""
    return unindexed().order_by("-ruled_violation", "-pk").values_list("pk", flat=True).first()


def is_due() -> bool:
    return GroupChange.objects.exists() or _next_unindexed() is not None


def catch_up() -> None:
    """The job. Several workers may run it at once."""
    deadline = time.monotonic() + TURN_SECONDS
    while time.monotonic() < deadline and (_spread_step() or _index_step()):
        pass
    if GroupChange.objects.exists():
        Job.copies.enqueue()


def _index_step() -> bool:
    if not (video_id := _next_unindexed()):
        return False
    with transaction.atomic():
        if unindexed().filter(pk__in=states.lock(Video.objects.filter(pk=video_id))).exists():
            index(video_id)
    return True


def _spread_step() -> bool:
    """Settles some videos of a changed group. A change that is noted meanwhile has a row of its own, which stays."""
    if not (change := GroupChange.objects.order_by("pk").first()):
        return False
    noted = list(GroupChange.objects.filter(group_id=change.group_id).values_list("pk", flat=True)[:VIDEOS_A_STEP])
    violating = bool(CopyGroup.with_violation([change.group_id]))
    behind = Video.objects.filter(group=change.group_id, group_violates__in=[not violating])
    if ids := list(behind.values_list("pk", flat=True)[:VIDEOS_A_STEP]):
        with transaction.atomic():
            states.settle(states.lock(Video.objects.filter(pk__in=ids)))
            # The violation may be undone before this commits, and another worker may finish that change first.
            GroupChange.objects.create(group_id=change.group_id)
    GroupChange.objects.filter(pk__in=noted).delete()
    return True
