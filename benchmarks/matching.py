"""Times the matcher and the list reader, in CPU seconds on one core: python -m benchmarks.matching"""

import gettext
import random
import time
from collections.abc import Callable
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import wordfreq

from captions.geometry import Box
from captions.matching import Matcher, Term, starter
from captions.matching.lists import read_list


class VideoLine(NamedTuple):
    text: str
    start: float
    end: float
    box: Box
    runners_up: dict[int, str]
    stream: int = 0
    code: bool = False


def ordinary_lines() -> list[str]:
    """Django's messages in Chinese, Korean and English, where they are about as long as captions."""
    lines: set[str] = set()
    for language in "zh_Hans", "ko":
        for path in Path(str(files("django"))).glob(f"**/locale/{language}/LC_MESSAGES/*.mo"):
            with path.open("rb") as file:
                for english, translated in vars(gettext.GNUTranslations(file))["_catalog"].items():
                    lines.update([english, translated] if english and isinstance(english, str) else [])
    return sorted(line for line in lines if 8 <= len(line) <= 60)


def made_up_terms(count: int) -> list[str]:
    """A quarter each of Chinese, Korean, English and domains: pairs of words, and one in ten a single rarer word."""
    rng = random.Random(0)
    zh, ko, en = (
        [word for word in wordfreq.top_n_list(language, 25_000) if word[1:] and word.isascii() == (language == "en")]
        for language in ("zh", "ko", "en")
    )
    terms: dict[str, None] = {}
    while len(terms) < count:
        words, pattern = rng.choice([(zh, "{}{}"), (ko, "{} {}"), (en, "{} {}"), (en, "{}-{}88.com")])
        single = rng.random() < 0.1
        terms[words[-rng.randint(1, 10_000)] if single else pattern.format(*rng.sample(words, 2))] = None
    return list(terms)


def video(texts: list[str], count: int) -> list[VideoLine]:
    """Subtitles of two lines under a fixed logo. One line in four has a character with runners-up."""
    lines = [VideoLine("CHANNEL 7", 0, count, Box(20, 20, 200, 30), {})]
    for number in range(count - 1):
        text, start = texts[number * 7 % len(texts)], number // 2 * 2.0
        runners_up = {} if number % 4 else {len(text) // 2: "e日"}
        lines.append(VideoLine(text, start, start + 1.9, Box(300, 600 + number % 2 * 50, 600, 40), runners_up))
    return lines


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def count_flagged(matcher: Matcher, lines: list[str]) -> int:
    return sum(bool(matcher.find(line)) for line in lines)


def main() -> None:
    lines, terms = ordinary_lines(), made_up_terms(100_000)
    print(f"{len(lines):,} lines of {sum(map(len, lines)) / len(lines):.0f} characters on average")
    starter_terms = [term for one in starter.lists() for term in one.terms]
    allowed = [phrase for one in starter.lists() for phrase in one.allowed]
    matchers = {count: Matcher([*starter_terms, *map(Term, terms[:count])], allowed) for count in (65, 65_000)}
    # The two take turns, so that other load on the machine affects both equally.
    rounds = [[seconds(partial(count_flagged, matcher, lines)) for matcher in matchers.values()] for _ in range(30)]
    costs = [min(times) / len(lines) for times in zip(*rounds, strict=True)]
    for (count, matcher), cost in zip(matchers.items(), costs, strict=True):
        flagged = count_flagged(matcher, lines) / len(lines)
        print(f"find, starter + {count:,}: {cost * 1e6:.1f} µs a line, {1 / cost:,.0f} a second, {flagged:.1%} flagged")
    print(f"ratio: {costs[1] / costs[0]:.2f}")
    for count in 5_000, 50_000:
        cost = seconds(partial(matchers[65_000].find_in, video(lines, count)))
        print(f"find_in, starter + 65,000, one video of {count:,} lines: {count / cost:,.0f} lines a second")
    for count in 1, 100_000:
        print(f"build, {count:,} terms: {seconds(partial(Matcher, map(Term, terms[:count]))):.4f} s")
    data = "\n".join(terms).encode()
    print(f"read a file of 100,000 terms: {seconds(partial(read_list, data, 'list.txt')):.2f} s")


if __name__ == "__main__":
    main()
