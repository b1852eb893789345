"""A second look reads most lines once more. This leaves one of each, for people to read."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from difflib import SequenceMatcher

from moderation.models import StoredCaption, Video
from moderation.services import search

# The share of characters that two readings of one line have in common, at the least.
MIN_SIMILARITY = 0.7
SLOT_SECONDS = 10  # Only lines that show in the same slot are compared.


def distinct(captions: Iterable[StoredCaption], evidence: Collection[str] = ()) -> list[StoredCaption]:
    """All of one video's scan, and what each look adds. A text in `evidence` gives way only to the very same."""
    kept = []
    slots: dict[int, list[StoredCaption]] = defaultdict(list)
    for line in sorted(captions, key=lambda line: (bool(line.method), line.pk)):
        span = range(int(line.start // SLOT_SECONDS), int(line.end // SLOT_SECONDS) + 1)
        others = (other for slot in span for other in slots[slot])
        if not (line.method and any(_repeats(line, other, line.text in evidence) for other in others)):
            kept.append(line)
            for slot in span:
                slots[slot].append(line)
    return sorted(kept, key=lambda line: (line.start, line.y, line.x))


def _repeats(line: StoredCaption, other: StoredCaption, exactly: bool) -> bool:
    if line.method == other.method or line.stream != other.stream or line.start > other.end or other.start > line.end:
        return False
    if exactly or line.y >= other.y + other.height or other.y >= line.y + line.height:
        return line.text == other.text
    return says_no_more(line.text, other.text)


def says_no_more(text: str, other: str) -> bool:
    """Whether the text is part of the other, or much the same."""
    ours, theirs = search.fold(text), search.fold(other)
    return ours in theirs or SequenceMatcher(None, ours, theirs, autojunk=False).ratio() >= MIN_SIMILARITY


def of_video(video: Video, *, whole: bool = False) -> list[StoredCaption]:
    """With `whole`, they can be unpacked."""
    captions = StoredCaption.objects.filter(scan=video.pk)
    parts = video.detections.filter(withdrawn=False).values_list("parts", flat=True)
    evidence = {part["text"] for some in parts for part in some}
    return distinct(captions if whole else captions.defer("characters", "runners_up"), evidence)


def among_results(found: Sequence[StoredCaption], query: str) -> list[StoredCaption]:
    """A line gives way only to one that the search finds too, on whichever page."""
    wanted, matches = search.fold(query), defaultdict(list)
    looked_at = StoredCaption.objects.filter(scan__in={line.scan_id for line in found if line.method})
    for line in looked_at.defer("characters", "runners_up"):
        if wanted in search.fold(line.text):
            matches[line.scan_id].append(line)
    kept = {line.pk for lines in matches.values() for line in distinct(lines)}
    return [line for line in found if not line.method or line.pk in kept]
