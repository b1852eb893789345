"""A video's fingerprint: its lines of text, without their place and order. All sizes are as `text.size` counts them."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import NamedTuple

from captions.copies.text import plain, shingles, size

COMPARED_SECONDS = 600  # Only the start of a film is compared.
SHINGLE_SIZE = 6  # Short, so that a misread letter spoils little of a line.
KEY_SIZE = 12  # Long, so that few unrelated videos share a key of the index.
WORD_GAP_SECONDS = 0.5  # In captions that show one word at a time, the next word comes within this.
FIXED_SHARE = 0.6  # Text that shows for this share of a video is a watermark or a banner, if other text changes.
# Fixed text this near to an edge is a watermark or a banner in any case. Subtitles stand just above the bottom margin.
TOP_MARGIN_SHARE, BOTTOM_MARGIN_SHARE = 0.15, 0.07
# Packaging and signs in the footage are brief or hard to read, and each encoding reads them differently.
MIN_SECONDS, MIN_CONFIDENCE = 0.3, 0.85
FULL_WEIGHT_SECONDS = 1.5  # A line that shows for longer weighs no more.
LINE_SHARE = 0.5  # Two lines are readings of one text if this much of one is in the other.
MIN_SIZE = 20  # Unrelated videos often share less text than this.
MIN_FIXED_SIZE = 28  # Text that never changes must be longer, as it may be a channel's name.
# One video must have this much of its text in the other. The rest allows for misreading and other footage.
CONTAINED_SHARE = 0.7
TRIMMED_SHARE = 0.3  # And that must be this much of the other's text.
STOCK_VIDEOS = 3  # A line that so many unrelated videos have is a stock phrase of this site.


class Shown(NamedTuple):
    """A caption. `middle` and `height` are shares of the picture's height."""

    text: str
    start: float
    end: float
    middle: float
    height: float
    confidence: float


class WeightedLine(NamedTuple):
    """`weight` is 0 for a line that does not identify the video."""

    text: str
    weight: float


class Overlap(NamedTuple):
    """The share of each video's text that the other has, and the size of the text that they share."""

    ours: float
    theirs: float
    size: float

    @property
    def is_copy(self) -> bool:
        lower, higher = sorted([self.ours, self.theirs])
        return higher >= CONTAINED_SHARE and lower >= TRIMMED_SHARE and self.size >= MIN_SIZE

    @property
    def is_related(self) -> bool:
        """Enough for two copies of one video, which may be trimmed at opposite ends."""
        return min(self.ours, self.theirs) >= TRIMMED_SHARE


@dataclass(frozen=True)
class Fingerprint:
    lines: Sequence[WeightedLine]

    @cached_property
    def content(self) -> list[WeightedLine]:
        return [line for line in self.lines if line.weight]

    @property
    def is_distinctive(self) -> bool:
        return sum(size(line.text) for line in self.content) >= MIN_SIZE

    def keys(self) -> list[int]:
        """Hashes for an index, the most useful first: the lowest of each line, heavy lines first, then the next."""
        lines = sorted(self.content, key=lambda line: -line.weight)
        hashes = [sorted(map(_hash, shingles(line.text, KEY_SIZE))) for line in lines]
        return list(dict.fromkeys(key for rank in zip_longest(*hashes) for key in rank if key is not None))

    @cached_property
    def _lines_with(self) -> Mapping[str, set[str]]:
        index = defaultdict(set)
        for line in self.lines:
            for shingle in shingles(line.text, SHINGLE_SIZE):
                index[shingle].add(line.text)
        return dict(index)

    def share_of(self, text: str) -> float:
        """How much of the plain text is in one line of this video, or 0 if it is too little to be the same line."""
        covered: dict[str, set[int]] = defaultdict(set)
        for start, shingle in enumerate(shingles(text, SHINGLE_SIZE)):
            for line in self._lines_with.get(shingle, ()):
                covered[line].update(range(start, start + len(shingle)))
        share = max(map(len, covered.values()), default=0) / len(text)
        return share if share >= LINE_SHARE else 0

    def overlap(self, other: "Fingerprint") -> Overlap:
        ours, our_size = self._found_in(other)
        theirs, their_size = other._found_in(self)
        return Overlap(ours, theirs, min(our_size, their_size))

    def _found_in(self, other: "Fingerprint") -> tuple[float, float]:
        shares = [(line, other.share_of(line.text)) for line in self.content]
        weight = sum(line.weight * share for line, share in shares)
        total = sum(line.weight for line in self.content)
        return weight / total if total else 0, sum(size(line.text) * share for line, share in shares)

    def without(self, stock: "Fingerprint") -> "Fingerprint":
        return Fingerprint([line for line in self.lines if not stock.share_of(line.text)])


def _hash(shingle: str) -> int:
    return int.from_bytes(hashlib.blake2b(shingle.encode(), digest_size=8).digest(), signed=True)


def fingerprint(captions: Iterable[Shown], duration: float) -> Fingerprint:
    """`duration` is 0 for a still picture."""
    sightings = defaultdict(list)
    for caption in _plain_lines(captions):
        sightings[caption.text].append(caption)
    fixed = _fixed(sightings, min(duration, COMPARED_SECONDS))

    weights = {}
    for text, seen in sightings.items():
        seconds = _seconds(seen) if duration > MIN_SECONDS else FULL_WEIGHT_SECONDS
        if seconds >= MIN_SECONDS and max(caption.confidence for caption in seen) >= MIN_CONFIDENCE:
            weights[text] = size(text) * max(caption.height for caption in seen) * min(seconds, FULL_WEIGHT_SECONDS)
    content = weights.keys() - fixed
    changing_size = sum(map(size, content))
    if changing_size < MIN_SIZE:
        central = {text for text in fixed & weights.keys() if not all(map(_in_margin, sightings[text]))}
        if sum(map(size, central)) + changing_size >= MIN_FIXED_SIZE:
            # The fixed text is the advert. It weighs no more than what changes, which must still agree.
            if content:
                scale = sum(weights[text] for text in content) / sum(weights[text] for text in central)
                weights |= {text: scale * weights[text] for text in central}
            content |= central
    return Fingerprint([WeightedLine(text, weights[text] if text in content else 0) for text in sightings])


def _in_margin(caption: Shown) -> bool:
    return not TOP_MARGIN_SHARE < caption.middle < 1 - BOTTOM_MARGIN_SHARE


def _plain_lines(captions: Iterable[Shown]) -> list[Shown]:
    """A word that is too short to compare is joined to what follows it in the same row."""
    lines: list[Shown] = []
    words: list[Shown] = []
    for caption in sorted(captions, key=lambda caption: caption.start):
        if not (text := plain(caption.text)):
            continue
        words = [word for word in words if caption.start <= word.end + WORD_GAP_SECONDS]
        line = caption._replace(text=text)
        if size(text) < SHINGLE_SIZE and (before := next((w for w in words if _follows(caption, w)), None)):
            words.remove(before)
            line = line._replace(text=before.text + text, start=before.start)
        (lines if size(line.text) >= SHINGLE_SIZE else words).append(line)
    return lines


def _follows(caption: Shown, word: Shown) -> bool:
    return abs(caption.start - word.end) <= WORD_GAP_SECONDS and abs(caption.middle - word.middle) < word.height


def _fixed(sightings: Mapping[str, Sequence[Shown]], duration: float) -> set[str]:
    """Goes by shingles, because a watermark is read a little differently each time that it moves."""
    shown: dict[str, list[Shown]] = defaultdict(list)
    for text, seen in sightings.items():
        for shingle in shingles(text, SHINGLE_SIZE):
            shown[shingle] += seen
    lasting = {shingle for shingle, seen in shown.items() if _seconds(seen) >= FIXED_SHARE * duration}

    def is_fixed(text: str) -> bool:
        runs = shingles(text, SHINGLE_SIZE)
        return sum(run in lasting for run in runs) > LINE_SHARE * len(runs)

    return set(filter(is_fixed, sightings))


def _seconds(captions: Iterable[Shown]) -> float:
    """For how long at least one of them shows."""
    total = reached = 0.0
    for start, end in sorted((caption.start, caption.end) for caption in captions):
        total += max(0, end - max(start, reached))
        reached = max(reached, end)
    return total


def copies_among(ours: Fingerprint, candidates: Mapping[int, Fingerprint]) -> dict[int, Overlap]:
    """The candidates that are copies, also without the lines that several of the other candidates have."""
    copies = {key: overlap for key, other in candidates.items() if (overlap := ours.overlap(other)).is_copy}
    if copies and (stock := _common_lines(ours, [other for key, other in candidates.items() if key not in copies])):
        common = Fingerprint(stock)
        copies = {key: ours.without(common).overlap(candidates[key].without(common)) for key in copies}
    return {key: overlap for key, overlap in copies.items() if overlap.is_copy}


def _common_lines(ours: Fingerprint, others: Collection[Fingerprint]) -> list[WeightedLine]:
    counts = Counter(line for other in others for line in ours.content if other.share_of(line.text))
    return [line for line, count in counts.items() if count >= STOCK_VIDEOS]
