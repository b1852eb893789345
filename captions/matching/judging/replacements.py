"""Judges Chinese characters and Korean syllables that replace others of a like sound or shape.

Ordinary text sounds or looks like some term all the time. It is a disguise only if ordinary words do not explain it.
"""

from collections.abc import Sequence
from functools import cache

from captions.matching.candidates.alignment import LONG_TERM, Alignment, Pair
from captions.matching.candidates.forms import SHORT_CJK_TERM, Form
from captions.matching.judging.certainty import Certainty
from captions.matching.spelling import chinese, korean, vocabulary
from captions.matching.spelling.folding import SURFACE, FoldingTable, Kind, fold
from captions.matching.spelling.vocabulary import COMMON_ZIPF, GRAMMAR_ZIPF, zipf
from captions.matching.values import Reason

# On the Zipf scale. A Chinese character this frequent as a word of its own is no disguise in a short term.
FREE_ZIPF = 5.4
# The same, where the evidence is weaker: the other character is replaced too, or belongs to another word.
WEAK_FREE_ZIPF = 4.5
# In characters. A term this long does not occur by chance, even if a replaced character makes an ordinary word in it.
LONG_CHINESE_TERM = 5
# In syllables. Nearly all entries of the Korean word list are this short.
MAX_KOREAN_WORD = 4

_LETTERS = FoldingTable(lambda glyph: SURFACE[ord(glyph.character)] if glyph.key else "")


def may_be_replaced(text: str, form: Form, places: Sequence[int]) -> bool:
    """Rejects, before alignment, the many texts that share a short term's sound or shape but are ordinary."""
    if text.startswith(form.text, places[0]):
        return False
    wanted = form.text.translate(_LETTERS)
    if len(wanted) > SHORT_CJK_TERM:
        return True
    written = SURFACE[ord(text[places[0]])] + SURFACE[ord(text[places[-1]])]
    # A space separates two words.
    if written == wanted or text[places[0] + 1 : places[-1]].isspace():
        return False
    kept = written[0] == wanted[0] or written[1] == wanted[1]
    if korean.is_syllable(written[0]):
        if zipf(written, "ko"):
            return kept and korean.is_tensed(written, wanted)
        return kept or any(map(_is_unusual, written))
    limit = FREE_ZIPF if kept else WEAK_FREE_ZIPF
    for letter, own in zip(written, wanted, strict=True):
        if letter != own and zipf(letter, "zh") >= limit:
            return False
    return not zipf(written, "zh")


def judge_replacements(found: Alignment) -> Certainty:
    """By how much of the term is replaced, and with what."""
    pairs = found.replaced()
    kinds = [fold(pair.written[0]).kind for pair in pairs]
    # One digit or letter beside a character is a number or a label.
    has_single_ascii = any(len(pair.written) == 1 and fold(pair.written).plain.isascii() for pair in pairs)
    if found.size <= SHORT_CJK_TERM and has_single_ascii:
        return Certainty.NO
    # Short runs of pinyin are English words too: "machine" is ma-chi-ne.
    if kinds.count(Kind.DIGIT) > 1 or (
        kinds.count(Kind.LETTER) == found.size and len("".join(found.pieces())) < LONG_TERM
    ):
        return Certainty.NO
    if 2 * (kinds.count(Kind.HAN) + kinds.count(Kind.HANGUL)) <= found.size:
        return Certainty.YES
    # Most of the term is replaced. That is enough only with the very same sounds, or with letters that nobody uses.
    homophones = found.changed(Reason.HOMOPHONE)
    distant = any(pair not in homophones for pair in _ordinary(pairs))
    return Certainty.NO if distant else Certainty.LIKELY


def judge_chinese_words(found: Alignment, written: str, left: str, right: str) -> Certainty:
    """`left` and `right` are the dictionary's words that the hit starts and ends in the middle of, if any."""
    pairs = found.replaced()
    at_start, at_end = pairs[0].place == found.start, pairs[-1].place == found.end - 1
    # 大家微信 does not say 加微信.
    if (left and at_start) or (right and at_end) or ((left or right) and len(pairs) > 1):
        return Certainty.NO
    judge = _judge_short_chinese if found.size <= SHORT_CJK_TERM else _judge_long_chinese
    certainty = judge(found, written, left or right)
    if certainty and chinese.is_common(left or right):
        found.reasons.add(Reason.INSIDE_WORD)
        return Certainty.LIKELY
    return certainty


def _judge_short_chinese(found: Alignment, written: str, crossing: str) -> Certainty:
    ordinary = _ordinary(found.replaced())
    if chinese.is_word(written) or (crossing and any(_frequency(pair) >= WEAK_FREE_ZIPF for pair in ordinary)):
        return Certainty.NO
    # A character that both sounds and looks alike is no chance.
    both = set(found.changed(Reason.HOMOPHONE)) & set(found.changed(Reason.LOOK_ALIKE))
    return Certainty.YES if both.issuperset(ordinary) else Certainty.LIKELY


def _judge_long_chinese(found: Alignment, written: str, crossing: str) -> Certainty:
    words = [written[word.start : word.stop] for word in chinese.words(written)]
    common = [word for word in words if len(word) > 1 and chinese.is_common(word)]
    certainty = Certainty.YES
    for pair in _ordinary(found.replaced()):
        character = fold(pair.written[0]).plain
        in_word = any(character in word for word in common)
        # It may be a word of its own beside the rest of the term, as in 4星服务.
        beside_word = _frequency(pair) >= COMMON_ZIPF and written.strip(character) in common
        if beside_word and _frequency(pair) >= GRAMMAR_ZIPF:
            return Certainty.NO
        same_sound = pair in found.changed(Reason.HOMOPHONE)
        is_explained = in_word or beside_word or chinese.is_common(crossing)
        if is_explained and not same_sound and found.size < LONG_CHINESE_TERM:
            return Certainty.NO
        if in_word or beside_word or not same_sound:
            certainty = Certainty.LIKELY
    return certainty


def judge_korean_words(found: Alignment, head: str, written: str, tail: str) -> Certainty:
    """`head` and `tail` are the rest of the words that the hit starts and ends in."""
    pairs = _ordinary(found.replaced())
    if not pairs:
        return Certainty.YES
    replaced = [pair.written for pair in pairs]
    whole_word = not head and bool(korean.PARTICLES.fullmatch(tail)) and not found.cuts
    if zipf(written, "ko"):
        # The word list has swear words too, and one with a tense consonant is still the same word: 씨발 for 시발.
        tense = all(korean.is_tensed(pair.written, pair.wanted) for pair in pairs)
        return Certainty.LIKELY if tense and whole_word else Certainty.NO
    context = head + written + tail
    pieces = [context[n : n + size] for size in range(2, MAX_KOREAN_WORD + 1) for n in range(len(context) - size + 1)]
    in_word = any(zipf(piece, "ko") for piece in pieces if any(syllable in piece for syllable in replaced))
    if found.size > SHORT_CJK_TERM:
        explained = in_word or (head and written[0] in replaced)
        return Certainty.NO if explained and not (whole_word and " " not in written) else Certainty.LIKELY
    # The word list has stems and endings apart, as 짜 and 지 for 짜지.
    inflected = zipf(written[0], "ko") and any(zipf(part, "ko") >= GRAMMAR_ZIPF for part in [written[-1], *replaced])
    return Certainty.LIKELY if whole_word and not (in_word or inflected) else Certainty.NO


def _ordinary(pairs: list[Pair]) -> list[Pair]:
    """Those that are written with a character or syllable of everyday text, and so not in pinyin or digits."""
    wide = [pair for pair in pairs if fold(pair.written[0]).kind in (Kind.HAN, Kind.HANGUL)]
    return [pair for pair in wide if not _is_unusual(pair.written[0])]


@cache
def _is_unusual(character: str) -> bool:
    if korean.is_syllable(character):
        return character not in vocabulary.usual_syllables()
    glyph = fold(character)
    return glyph.kind is Kind.HAN and chinese.is_unusual(glyph.plain)


def _frequency(pair: Pair) -> float:
    return zipf(fold(pair.written[0]).plain, "zh")
