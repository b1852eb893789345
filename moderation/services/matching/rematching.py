"""Matches stored captions again after the lists have changed.

Each video notes the revision of the lists that it was last matched against. Those with the oldest go first, so further
edits never take back progress. They are queued as small jobs, which all workers share.
"""

from django.db import transaction
from django.db.models import Max, Min, QuerySet

from moderation.models import Detection, Site, State, StoredCaption, Video
from moderation.queues import Job
from moderation.services import states
from moderation.services.matching import detecting
from moderation.services.terms.rules import Rules, current_rules

# A step takes a fraction of a second, and holds the database's write lock for some tens of milliseconds of that.
VIDEOS_A_STEP = 100
STEPS_A_ROUND = 200


def outdated(revision: int | None = None) -> QuerySet[Video]:
    """The videos whose captions have not been matched against the lists at this revision, by default the current."""
    # Given a subquery in place of the number, PostgreSQL would read the whole table.
    return Video.objects.filter(revision__lt=Site.objects.get().revision if revision is None else revision)


def rematch(*video_ids: int) -> None:
    """The job. Without ids, it queues a round of steps, unless one is under way."""
    if video_ids:
        catch_up(Video.objects.filter(pk__in=video_ids))
    elif not Job.matching.queue.count:
        ids = _next_round()
        for start in range(0, len(ids), VIDEOS_A_STEP):
            Job.matching.enqueue(*ids[start : start + VIDEOS_A_STEP])


def _next_round() -> list[int]:
    """Half of a round is kept for the review queue, where people look. It never takes more, so the rest goes on."""
    size = STEPS_A_ROUND * VIDEOS_A_STEP
    ids = outdated().order_by("revision", "-pk").values_list("pk", flat=True)
    return list(dict.fromkeys([*ids.filter(state=State.REVIEW)[: size // 2], *ids[: size // 2]]))


def catch_up(videos: QuerySet[Video]) -> None:
    """Matches these videos against the lists as they are at the call, if they need it."""
    rules = current_rules()
    behind = videos.filter(revision__lt=rules.revision)
    while ids := list(behind.values_list("pk", flat=True)[:VIDEOS_A_STEP]):
        _step(Video.objects.filter(pk__in=ids, revision__lt=rules.revision), rules)


def _readings(videos: QuerySet[Video]) -> set[tuple[int, int, object]]:
    """Each video's id, and what changes when it gets other captions."""
    return set(videos.values_list("pk", "version").annotate(looked=Max("looks__finished")))


def _step(videos: QuerySet[Video], rules: Rules) -> None:
    before = _readings(videos)
    if (since := videos.aggregate(oldest=Min("revision"))["oldest"]) is None:
        return
    ids = {pk for pk, *_ in before}
    hits = list(Detection.objects.filter(video__in=ids).values_list("video", "key", "matched_keys"))
    # Without a new term, only a video that has hits can change.
    matched = ids if rules.has_news(since) else {video for video, *_ in hits}
    matchers = rules.matchers_since(since, {key for _, own, others in hits for key in (own, *others)})
    found = detecting.detect_stored(rules, matchers, StoredCaption.objects.filter(scan__in=matched))
    with transaction.atomic():
        states.lock(Video.objects.filter(pk__in=ids))
        # A video that was read again while we matched its old captions is left for the next step.
        unchanged = [pk for pk, *_ in before & _readings(videos)]
        changed = detecting.save({pk: found[pk] for pk in unchanged})
        states.settle(changed | detecting.mark_matched(unchanged, rules))
