"""Random lines of text, in Korean, in the scripts that the recogniser reads, and in those that it does not."""

import string
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from random import Random

import numpy as np
import wordfreq

from captions.recognition.scripts import COMMON_SYLLABLES, JAMO, JAMO_COUNTS, SYLLABLES
from captions.training.data import sources
from captions.training.data.fonts import Font, fonts_for

FOREIGN_LANGUAGES = ("ar", "ar", "fa", "ru", "ru", "uk", "he", "hi", "bn", "ta")
ACCENTED_LANGUAGES = ("es", "fr", "pt", "pl", "tr")
VIETNAMESE_LETTERS = "Aaựế"  # English is drawn in these fonts too, so that the font does not tell the two apart.
# The first and last letter of alphabets that have no word list.
FOREIGN_ALPHABETS = ("กฮ", "กฮ", "กฮ", "កអ", "ကအ", "აჰ", "աֆ", "ሀቇ", "కన", "കന", "ກຮ")
THAI_MARKS = "ะัาำิีึืุู่้เแโไ"
ENDINGS = ("", "", "", "", "", "!", "?", ".", "...", "!!", "?!", "~", "!!!", "…")
INNER_ENDINGS = (*[""] * 25, ",", ",", ".", "'s", ":")
FRAMES = ("({})", "[{}]", '"{}"', "'{}'", "<{}>", "{},", "{},", "{}...", "{}!", "{}?", "#{}", "-{}", "{} :")
SYMBOLS = "·※★☆♥♡→▶●■○♪"
COUNTERS = "원원개만명년월일시분초회배세번"
VOCABULARY = 30_000  # Words of each language.
FLATTENING, STEM_FLATTENING = 0.6, 0.45  # Powers of the words' frequencies. Under 1, rare words are seen too.
ODD_WORD_SHARE = 0.1  # Of a line's words, those that are numbers, codes or stray English.


@cache
def _vocabulary(language: str, power: float) -> tuple[list[str], list[float]]:
    latin = language in ("en", "vi", *ACCENTED_LANGUAGES)
    words = [w for w in wordfreq.top_n_list(language, VOCABULARY) if w.isalpha() and (latin or not w.isascii())]
    frequency = wordfreq.get_frequency_dict(language)
    return words, list(accumulate(frequency[w] ** power for w in words))


@cache
def dictionary() -> list[str]:
    entries = unicodedata.normalize("NFC", sources.KOREAN_DICTIONARY.read_text("utf-8")).split()[1:]
    return [entry.partition("/")[0] for entry in entries]


def _word(rng: Random, language: str, power: float = FLATTENING) -> str:
    words, weights = _vocabulary(language, power)
    return rng.choices(words, cum_weights=weights)[0]


def _one_of(rng: Random, *makers: tuple[float, Callable[[], str]]) -> str:
    """The result of one of these functions, chosen by the weights before them."""
    return rng.choices(makers, [weight for weight, _ in makers])[0][1]()


def _in_any_case(rng: Random, text: str) -> str:
    return rng.choice((str.lower, str.lower, str.capitalize, str.title, str.upper))(text)


def _number(rng: Random) -> str:
    number = rng.randrange(10 ** rng.randint(1, 4))
    price, phone = number * 10 ** rng.randint(1, 3), f"010-{number:04}-{rng.randrange(10_000):04}"
    measure = f"{number}{rng.choice(('g', 'mg', 'ml', 'kg', 'cm', 'L', '%', '+'))}"
    return str(rng.choice((number, number, number % 10, price, f"{price:,}", f"{number / 10}%", phone, measure)))


def _latin_word(rng: Random) -> str:
    return _one_of(
        rng,
        (30, lambda: _number(rng)),
        (14, lambda: "".join(rng.choices(string.ascii_letters + string.digits + "@._-/:#&+*", k=rng.randint(2, 8)))),
        (8, lambda: rng.choice(string.ascii_uppercase) + rng.choice(("", str(rng.randrange(13))))),
        (3, lambda: _word(rng, "en") + rng.choice((".com", ".net", ".kr", str(rng.randrange(1000))))),
        (45, lambda: _in_any_case(rng, _word(rng, "en"))),
    )


def _latin_line(rng: Random, language: str, count: int) -> str:
    words = [_word(rng, language, rng.choice((FLATTENING, 1))) + rng.choice(INNER_ENDINGS) for _ in range(count)]
    words = _in_any_case(rng, " ".join(words)).split()
    return " ".join(_latin_word(rng) if rng.random() < ODD_WORD_SHARE else word for word in words)


def _misspelt(rng: Random, word: str) -> str:
    """The word with one jamo changed, as disguises have it. Such words teach the head to trust the picture."""
    place = rng.randrange(len(word))
    if word[place] not in SYLLABLES:
        return word
    jamo = list(np.unravel_index(SYLLABLES.index(word[place]), JAMO_COUNTS))
    part = rng.randrange(len(jamo))
    jamo[part] = np.intp(rng.randrange(JAMO_COUNTS[part]))
    return word[:place] + SYLLABLES[np.ravel_multi_index(jamo, JAMO_COUNTS)] + word[place + 1 :]


def _korean_word(rng: Random) -> str:
    def syllables(pool: str) -> str:
        return "".join(rng.choices(pool, k=rng.randint(1, 4)))

    def morphemes() -> str:
        """A stem, and then particles and endings, which are the commonest entries of the word list."""
        return _word(rng, "ko", STEM_FLATTENING) + "".join(_word(rng, "ko", 1) for _ in range(rng.randint(0, 2)))

    return _one_of(
        rng,
        (44, morphemes),
        (10, lambda: rng.choice(dictionary())),
        (6, lambda: _misspelt(rng, morphemes())),
        (17, lambda: syllables(COMMON_SYLLABLES)),
        (3, lambda: syllables(SYLLABLES)),
        (3, lambda: rng.choice(("", _word(rng, "ko"))) + syllables(JAMO) + rng.choice(("", _word(rng, "ko")))),
        (12, lambda: _latin_word(rng) + rng.choice(("", "", _word(rng, "ko"), rng.choice(COUNTERS)))),
        (2, lambda: rng.choice(string.punctuation + string.digits + SYMBOLS).join(morphemes())),
        (3, lambda: rng.choice(FRAMES).format(morphemes())),
        (1, lambda: rng.choice(SYMBOLS) + morphemes()),
        (1, lambda: _word(rng, "zh")),
    )


def _foreign_words(rng: Random, count: int) -> list[str]:
    source = rng.choice(FOREIGN_LANGUAGES + FOREIGN_ALPHABETS)
    if source in FOREIGN_LANGUAGES:
        return [_in_any_case(rng, _word(rng, source)) for _ in range(count)]
    first, last = map(ord, source)
    letters = [chr(code) for code in range(first, last + 1) if chr(code).isalpha()]
    marks = [*THAI_MARKS, *[""] * 12] if letters[0] == "ก" else [""]
    return ["".join(rng.choice(letters) + rng.choice(marks) for _ in range(rng.randint(3, 7))) for _ in range(count)]


def _text(rng: Random, language: str) -> tuple[str, str]:
    """A line, and the letters by which a font for it is known."""
    count = rng.choice((1, 2, 2, 3, 3, 4))
    if language == "ko":
        return " ".join(_korean_word(rng) for _ in range(count)), "한글"
    if language == "en":
        return _latin_line(rng, "en", count + rng.randint(0, 2)), rng.choice(("Aa1", VIETNAMESE_LETTERS))
    if language == "vi":
        return _latin_line(rng, "vi", count + rng.randint(1, 3)), VIETNAMESE_LETTERS
    if language == "accented":
        return _latin_line(rng, rng.choice(ACCENTED_LANGUAGES), count), VIETNAMESE_LETTERS
    if language == "foreign":
        text = " ".join(_foreign_words(rng, max(2, count)))
        return text, min(text.replace(" ", ""))
    words = [_latin_word(rng) if rng.random() < ODD_WORD_SHARE else _word(rng, language) for _ in range(count)]
    return "".join(words), "这汉" if language == "zh" else "の本"


def line(rng: Random, language: str, held_out: bool = False) -> tuple[str, Font]:
    """A line and a font that draws it. `language` is ko, zh, ja, en, vi, accented (European) or foreign."""
    while True:
        text, letters = _text(rng, language)
        text += rng.choice(ENDINGS)
        fonts = fonts_for(letters, held_out)
        for font in rng.sample(fonts, min(4, len(fonts))):
            if font.draws(text):
                return text, font
