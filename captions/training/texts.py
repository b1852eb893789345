"""Random lines of text, in Korean, in the scripts that the recogniser reads, and in those that it does not."""

import string
import unicodedata
from functools import cache
from itertools import accumulate
from random import Random

import wordfreq

from captions.recognition.scripts import JAMO, SYLLABLES
from captions.training import sources
from captions.training.fonts import Font, fonts_for

FOREIGN_LANGUAGES = ("ar", "ar", "fa", "ru", "ru", "uk", "he", "hi", "bn", "ta")
# The first and last letter of alphabets that have no word list.
FOREIGN_ALPHABETS = ("กฮ", "กฮ", "กฮ", "កអ", "ကအ", "აჰ", "աֆ", "ሀቇ", "కన", "കന", "ກຮ")
THAI_MARKS = "ะัาำิีึืุู่้เแโไ"
# The 2,350 syllables of KS X 1001, which take two bytes there, make up nearly all real text.
COMMON_SYLLABLES = [s for s in SYLLABLES if len(s.encode("euc-kr")) == 2]
ENDINGS = ("", "", "", "", "", "!", "?", ".", "...", "!!", "?!", "~", "!!!", "…")


@cache
def _vocabulary(language: str) -> tuple[list[str], list[float]]:
    words = [w for w in wordfreq.top_n_list(language, 30_000) if w.isalpha() and (language == "en") == w.isascii()]
    frequency = wordfreq.get_frequency_dict(language)
    # Flatter than real frequencies, so that rare words are seen too.
    return words, list(accumulate(frequency[w] ** 0.6 for w in words))


@cache
def _dictionary() -> list[str]:
    entries = unicodedata.normalize("NFC", sources.KOREAN_DICTIONARY.read_text("utf-8")).split()[1:]
    return [entry.partition("/")[0] for entry in entries]


def _word(rng: Random, language: str) -> str:
    words, weights = _vocabulary(language)
    return rng.choices(words, cum_weights=weights)[0]


def _latin_word(rng: Random) -> str:
    if rng.random() < 0.25:
        number = rng.randrange(10 ** rng.randint(1, 5))
        return rng.choice((f"{number}", f"{number}", f"{number:,}", f"{number / 10}%", f"{number}-{number % 97}"))
    if rng.random() < 0.2:
        return "".join(rng.choices(string.ascii_letters + string.digits + "@._-/:#&+*", k=rng.randint(2, 6)))
    return rng.choice((str.lower, str.lower, str.title, str.upper))(_word(rng, "en"))


def _korean_word(rng: Random) -> str:
    def syllables(pool: list[str] | str) -> str:
        return "".join(rng.choices(pool, k=rng.randint(1, 4)))

    def morphemes() -> str:
        return "".join(_word(rng, "ko") for _ in range(rng.choice((1, 2, 2, 3))))

    makers = (
        (45, morphemes),
        (12, lambda: rng.choice(_dictionary())),
        (22, lambda: syllables(COMMON_SYLLABLES)),
        (5, lambda: syllables(SYLLABLES)),
        (3, lambda: syllables(JAMO) + rng.choice(("", _word(rng, "ko")))),
        (9, lambda: _latin_word(rng) + rng.choice(("", _word(rng, "ko")))),
        (2, lambda: rng.choice(string.punctuation + string.digits).join(morphemes())),
        (1, lambda: rng.choice(("({})", "[{}]", '"{}"', "'{}'", "<{}>", "{},")).format(morphemes())),
        (1, lambda: _word(rng, "zh")),
    )
    return rng.choices(makers, [weight for weight, _ in makers])[0][1]()


def _foreign_words(rng: Random, count: int) -> list[str]:
    if rng.random() < 0.55:
        language = rng.choice(FOREIGN_LANGUAGES)
        return [rng.choice((str.lower, str.title, str.upper))(_word(rng, language)) for _ in range(count)]
    first, last = map(ord, rng.choice(FOREIGN_ALPHABETS))
    letters = [chr(code) for code in range(first, last + 1) if chr(code).isalpha()]
    marks = [*THAI_MARKS, *[""] * 12] if letters[0] == "ก" else [""]
    return ["".join(rng.choice(letters) + rng.choice(marks) for _ in range(rng.randint(3, 7))) for _ in range(count)]


def line(rng: Random, language: str, held_out: bool = False) -> tuple[str, Font]:
    """A line and a font that draws it. `language` is ko, zh, ja, en or foreign."""
    while True:
        count = rng.choice((1, 2, 2, 3, 3, 4))
        if language == "ko":
            text, sample = " ".join(_korean_word(rng) for _ in range(count)), "한글"
        elif language == "en":
            text, sample = " ".join(_latin_word(rng) for _ in range(count)), "Aa1"
        elif language == "foreign":
            text = " ".join(_foreign_words(rng, max(2, count)))
            sample = min(text.replace(" ", ""))
        else:
            words = [_word(rng, language) if rng.random() < 0.93 else _latin_word(rng) for _ in range(count)]
            text, sample = "".join(words), "这汉" if language == "zh" else "の本"
        text += rng.choice(ENDINGS)
        fonts = fonts_for(sample, held_out)
        for font in rng.sample(fonts, min(4, len(fonts))):
            if font.draws(text):
                return text, font
