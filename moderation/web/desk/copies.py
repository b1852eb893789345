"""Arranges copies as the queue and the clip page show them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher, get_close_matches
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest

from captions.copies.fingerprint import MIN_CONFIDENCE, MIN_SECONDS, Shown, fingerprint
from moderation.models import User, Video
from moderation.models.content.copies import decided_first
from moderation.models.content.videos import UNDECIDED
from moderation.services import search
from moderation.services.deciding import copies
from moderation.services.matching import grouping
from moderation.web.responses.paging import PAGE_SIZE, PageOfRows, paginate, whole_number

SHOWN_WAITING = 50  # One key decides these in one transaction, which must stay short.
SHOWN_BEHIND_ROWS = 200
SHOWN_OTHERS = 5
SHOWN_DIFFERENCES = 3
COMPARED_DIFFERENCES = 30  # Finding the closest line is the slow part.
LOOKAHEAD_ROWS = 500  # More rows in each query find more groups at once.


class Difference(NamedTuple):
    """A line of a copy, and the stretches of it that the clip on the page does not have."""

    text: str
    spans: list[list[int]]


class ShownCopy(NamedTuple):
    video: Video
    differences: list[Difference]
    more_differences: int
    missing_lines: int
    close: bool  # It is a copy of this very clip, and not only of the group's sample.
    own_reason: bool
    taken: bool  # A colleague is reviewing it.


def queue_page(request: HttpRequest, rows: QuerySet[Video], state: str) -> PageOfRows[Video]:
    """Shows the waiting copies among the rows as one row, whose video gets their number as `copy_count`."""
    if state not in UNDECIDED:  # In other views of the queue, each video has a row.
        return paginate(request, rows)
    needed = (whole_number(request, "page") or 1) * PAGE_SIZE + 1
    firsts: dict[int, int] = {}
    while True:
        kept = rows.filter(~Q(group__in=list(firsts)) | Q(pk__in=list(firsts.values())))
        ahead = list(kept.values_list("group", "pk")[: needed + LOOKAHEAD_ROWS])
        shown = {group for group, _ in ahead[:needed]}
        counts = Counter(group for group, _ in ahead if group)
        if not any(counts[group] > 1 for group in shown):
            break
        firsts |= {group: pk for group, pk in reversed(ahead) if counts[group] > 1}
    page = paginate(request, [Video(pk=pk) for _, pk in ahead[:needed]])
    loaded = rows.order_by().in_bulk([video.pk for video in page.rows])
    page.rows = [loaded[video.pk] for video in page.rows if video.pk in loaded]
    grouped = rows.filter(group__in=[video.group_id for video in page.rows if video.group_id])
    sizes = dict(grouped.order_by().values_list("group").annotate(size=Count("pk")))
    for video in page.rows:
        vars(video)["copy_count"] = sizes.get(video.group_id, 1) - 1
    return page


def context(user: User, video: Video) -> dict[str, Any]:
    """For review/_copies.html."""
    if not (total := video.copies.count()):
        return {}
    related = ("scan", "decision__user", "claimed_by")
    waiting_ids = list(copies.waiting_with(video).values_list("pk", flat=True)[:SHOWN_WAITING])
    other_ids = [other.pk for other in decided_first(video.copies.exclude(pk__in=waiting_ids), SHOWN_OTHERS)]
    loaded = Video.objects.select_related(*related).in_bulk([*waiting_ids, *other_ids])
    captions = grouping.captions_of([video, *loaded.values()])
    ours, our_lines = fingerprint(captions[video.pk], video.duration or 0), _lines(captions[video.pk])
    own_reasons = copies.with_own_reason(video, [loaded[pk] for pk in waiting_ids if pk in loaded])

    def describe(copy: Video) -> ShownCopy:
        theirs = fingerprint(captions[copy.pk], copy.duration or 0)
        new = [
            text for folded, text in _lines(filter(_is_legible, captions[copy.pk])).items() if folded not in our_lines
        ]
        differences = [_difference(text, list(our_lines.values())) for text in new[:COMPARED_DIFFERENCES]]
        differences.sort(key=lambda line: -sum(end - start for start, end in line.spans))
        return ShownCopy(
            video=copy,
            differences=differences[:SHOWN_DIFFERENCES],
            more_differences=len(new[SHOWN_DIFFERENCES:]),
            missing_lines=sum(not theirs.share_of(line.text) for line in ours.content),
            close=ours.overlap(theirs).is_related,
            own_reason=copy.pk in own_reasons,
            taken=copy.reviewer not in (None, user),
        )

    return {
        "copy_total": total,
        "waiting_copies": [describe(loaded[pk]) for pk in waiting_ids if pk in loaded],
        "other_copies": [describe(loaded[pk]) for pk in other_ids if pk in loaded],
        "copies_left_out": max(0, total - len(loaded)),
    }


def behind_rows(user: User, videos: Sequence[Video]) -> dict[Video, dict[str, Any]]:
    """The `context` of each selected row of the queue that stands for copies too, as far as one form can hold them."""
    found: dict[Video, dict[str, Any]] = {}
    room = SHOWN_BEHIND_ROWS
    for video in videos:
        if room > 0 and video.undecided and copies.waiting_with(video).exclude(pk__in=[v.pk for v in videos]).exists():
            found[video] = context(user, video)
            room -= len(found[video]["waiting_copies"])
    return found


def _is_legible(caption: Shown) -> bool:
    is_still = caption.end == 0
    return caption.confidence >= MIN_CONFIDENCE and (is_still or caption.end - caption.start >= MIN_SECONDS)


def _lines(captions: Iterable[Shown]) -> dict[str, str]:
    """Each text once, by its folded form."""
    return {folded: caption.text for caption in captions if (folded := search.fold(caption.text))}


def _difference(text: str, our_lines: Sequence[str]) -> Difference:
    closest = next(iter(get_close_matches(text, our_lines, n=1)), "")
    edits = SequenceMatcher(None, closest, text, autojunk=False).get_opcodes()
    return Difference(text, [[start, end] for kind, _, _, start, end in edits if kind != "equal" and start < end])
