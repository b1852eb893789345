"""Checks word boundaries: whether a term stands on its own in the text, or is only part of something else."""

import re

from captions.matching.candidates.alignment import LONG_TERM, TINY_TERM, Alignment
from captions.matching.candidates.forms import SHORT_CJK_TERM
from captions.matching.judging.certainty import Certainty
from captions.matching.judging.disguises import MIN_GROUPED_NUMBER
from captions.matching.judging.replacements import judge_chinese_words, judge_korean_words
from captions.matching.spelling import chinese, korean, numerals, vocabulary
from captions.matching.spelling.folding import SURFACE, Kind, fold
from captions.matching.spelling.vocabulary import COMMON_ZIPF, GRAMMAR_ZIPF, zipf
from captions.matching.values import Reason

# In characters on either side of a hit. It is longer than nearly any word, and keeps long texts linear.
CONTEXT = 12
# In letters on either side of a hit, in words that run together. A longer run is a code, or is read only in part.
MAX_JOINED = 40
# In digits. So many after a term are an account number, as in qq12345678.
MIN_ACCOUNT_DIGITS = 5
# In digits. Up to so many between a term and more letters may stand for letters of one longer word.
MAX_DIGITS_IN_WORD = 2

_APOSTROPHE = "['’‘`´ʼ′]"
_CONTRACTION = re.compile(rf"[a-z]{_APOSTROPHE}(?:s|t|d|m|ll|re|ve)(?![a-z])")
_NOT_LATIN = re.compile("[^a-z]")
_LETTERS = re.compile(r"[^\W\d_\u0e00-\u0e7f\u1100-\u11ff\u2e80-\U0010ffff]").match
_NOT_HAN = re.compile(r"[^\u3400-\u9fff\U00020000-\U0003ffff]")
_NOT_SYLLABLE = re.compile("[^가-힣]")
_SYLLABLE_OR_VOWEL = re.compile("[^ㄱ-ㅎ\\W]")
_JAMO = re.compile("[ㄱ-ㅣ]")
# Doubled ㅋ and ㅎ are laughter, and ㅜ and ㅠ are tears. Other jamo make a longer run of initials.
_MORE_INITIALS = re.compile("[ㄱ-ㅊㅌㅍㅏ-ㅛ]|[ㅋㅎ](?![ㅋㅎ])")
_NOT_SUBSTITUTE = re.compile(r"[^\d@$!]")
_PRONOUNS = "我你妳他她"


def judge_boundaries(found: Alignment) -> Certainty:
    text, letters = found.text, found.layout.letters
    # `before` is reversed, so that both start at the hit and one rule serves either side.
    before = _visible(text[max(0, found.start - CONTEXT) : found.start])[::-1]
    after = _visible(text[found.end : found.end + CONTEXT])
    if found.layout.domain:
        return _judge_domain(found, before, after)
    sides = [
        (letters[0], text[found.start], found.layout.gaps[0], before, found.start),
        (letters[-1], text[found.end - 1], found.layout.gaps[-1], after, found.end),
    ]
    joined = False
    for letter, character, symbols, beyond, edge in sides:
        if symbols:
            # "13." is not in "13.5", but "c++" is in "c++11".
            if letter.kind is Kind.DIGIT and beyond[:1].isdigit():
                return Certainty.NO
            continue
        spaced = letter.kind in (Kind.LETTER, Kind.DIGIT) or fold(character).kind is Kind.LETTER
        if spaced and beyond[:1].strip() and _runs_on(found, letter.kind is Kind.DIGIT, beyond, edge):
            joined = True
    if joined:
        return _judge_joined(found)
    kinds = {letter.kind for letter in letters}
    if Reason.NUMERAL in found.reasons and numerals.continues_number(before[:1], found.text[found.start]):
        return Certainty.NO
    if Kind.HANGUL in kinds:
        head = _until(_NOT_SYLLABLE, before)[::-1] if letters[0].kind is Kind.HANGUL else ""
        tail = _until(_NOT_SYLLABLE, after) if letters[-1].kind is Kind.HANGUL else ""
        written = _visible(text[found.start : found.end])
        certainty = judge_korean_words(found, head, written, tail)
        return certainty and min(certainty, _judge_korean(found, before, after, head, tail))
    if Kind.HAN in kinds:
        return _judge_chinese(found, before, after)
    if found.cuts and found.spelled_out and found.size < LONG_TERM:
        # More letters spelled out in the same way may be the rest of its word, or the next word.
        more = re.compile(re.escape(found.cuts[0].filler) + "[a-z](?![a-z])")
        if more.match(before) or more.match(after):
            return Certainty.NO if found.size <= TINY_TERM else _inside_word(found)
    return Certainty.NO if _is_ordinary_english(found, before, after) else Certainty.YES


def _visible(text: str) -> str:
    return text.translate(SURFACE).replace("\0", "")


def _until(stop: re.Pattern[str], text: str) -> str:
    return stop.split(text, 1)[0]


def _judge_domain(found: Alignment, before: str, after: str) -> Certainty:
    """A name may have subdomains before it and a path after it. Anything else makes it another name."""
    new_sentence = re.match(r"\.[A-Z][a-z]", found.text[found.end : found.end + 3])
    longer = re.match(r"[-_]*[a-z0-9]", before) or (re.match(r"[-_.]?[a-z0-9]", after) and not new_sentence)
    return Certainty.NO if longer else Certainty.YES


def _runs_on(found: Alignment, digit: bool, beyond: str, edge: int) -> bool:
    """Whether a Latin word or a number goes on past one edge of the term."""
    if digit and (beyond[0].isdigit() or re.match(r"[.,:]\d", beyond)):
        return True
    if _LETTERS(beyond):
        pair = found.text[max(0, edge - 1) : edge + 1]
        if digit:
            return found.size < MIN_GROUPED_NUMBER
        # A capital starts a word in #FreeBitcoinNow, and a flag is no letter.
        return not (
            (found.size >= LONG_TERM and re.fullmatch("[a-z][A-Z]", pair))
            or re.search("[a-zA-Z][🇦-🇿]|[🇦-🇿][a-zA-Z]", pair)
        )
    if found.size <= TINY_TERM and Reason.SUBSTITUTE in found.reasons and re.match(r"[.,:]\d", beyond):
        return True  # The end of a number, as in 2.0mg.
    # These may be letters in disguise, as in cl@ss and anal1st, or part of a model's name, as in cp2077.
    run = _until(_NOT_SUBSTITUTE, beyond)
    if not run or found.size >= LONG_TERM or re.search(rf"\d{{{MIN_ACCOUNT_DIGITS}}}", run):
        return False
    if found.size <= TINY_TERM:
        return any(map(str.isdigit, run)) or bool(_LETTERS(beyond, len(run)))
    return run.isdigit() and len(run) <= MAX_DIGITS_IN_WORD and bool(_LETTERS(beyond, len(run)))


def _judge_joined(found: Alignment) -> Certainty:
    """A term that letters run into counts if they are whole words, as in "ourcasinonow"."""
    text, written = found.text, _visible(found.text[found.start : found.end])
    if found.size <= TINY_TERM or found.cuts or found.replaced() or Reason.SUBSTITUTE in found.reasons:
        return Certainty.NO
    before = _until(_NOT_LATIN, _visible(text[max(0, found.start - MAX_JOINED) : found.start])[::-1])[::-1]
    after = _until(_NOT_LATIN, _visible(text[found.end : found.end + MAX_JOINED]))
    letters = written.replace(" ", "")
    if not (letters.isascii() and letters.isalpha() and (before or after)):
        return Certainty.NO
    is_one_word = not vocabulary.unknown_words(before + letters + after)
    if is_one_word or not vocabulary.stands_between_words(before, letters, after):
        return Certainty.NO
    found.reasons.add(Reason.LOST_SPACE)
    return Certainty.YES if found.size >= LONG_TERM else _inside_word(found)


def _is_ordinary_english(found: Alignment, before: str, after: str) -> bool:
    if re.match(f"{_APOSTROPHE}t(?![a-z])", after):
        return True
    if not found.cuts or found.size >= LONG_TERM or found.spelled_out:
        return False
    pieces = found.pieces()
    if _CONTRACTION.search(before[:2][::-1] + _visible(found.text[found.start : found.end])):
        return True
    # "Pen is" is two words, but "sh it" and "hard core" are one in disguise.
    is_spaced = all(cut.filler in " -" for cut in found.cuts)
    has_grammar_word = any(zipf(piece, "en") >= GRAMMAR_ZIPF for piece in pieces)
    return is_spaced and has_grammar_word and all(map(_is_common_english, pieces))


def _is_common_english(word: str) -> bool:
    if len(word) == 1:
        return word in "ai"
    return zipf(word, "en") >= (GRAMMAR_ZIPF if len(word) == 2 else COMMON_ZIPF)


def _judge_korean(found: Alignment, before: str, after: str, head: str, tail: str) -> Certainty:
    letters = found.layout.letters
    if not korean.is_syllable(found.text[found.end - 1]) and re.match("[ㅏ-ㅛㅝ-ㅟㅡ-ㅣ]", after):
        return Certainty.NO  # The last consonant opens the next syllable. ㅜ and ㅠ are left out: they are also tears.
    written = _visible(found.text[found.start : found.end])
    if not _SYLLABLE_OR_VOWEL.search(written) and (_MORE_INITIALS.match(before) or _MORE_INITIALS.match(after)):
        return Certainty.NO
    # A term that is listed in jamo is judged by the syllables that the text has.
    in_syllables = not _JAMO.search(written)
    size = len(written.replace(" ", "")) if in_syllables and Reason.JAMO in found.reasons else found.size
    if size < found.size and letters[-1].plain in korean.CONSONANTS:
        return Certainty.NO  # The term's last consonant stands for a syllable, and is no final: 시ㅂ is not 십.
    short = size <= SHORT_CJK_TERM
    if short and korean.NEGATED_VERB.match(found.text[found.end - 1] + after):
        return Certainty.NO
    starts = not head and not (short and before[:1].isdigit())
    if starts and (not tail or korean.PARTICLES.fullmatch(tail)):
        return Certainty.YES
    if found.cuts or (short and " " in written):
        return Certainty.NO
    if head and " " in written:
        # 지원금 보장 does not say 원금 보장, but after a whole word a space may only have been lost.
        return _inside_word(found) if len(head) > 1 and _any_is_common([head]) else Certainty.NO
    if not short or not in_syllables:
        return Certainty.YES
    # The term's first syllable ends an ordinary word, and the rest is a particle or starts the next: 번호로, 도시발전.
    if head and _any_is_common([head[n:] + written[0] for n in range(len(head))]):
        rest = written[1:] + tail
        starts_word = _any_is_common([rest[:n] for n in range(2, len(rest) + 1)])
        if len(written) == 1 or korean.PARTICLES.fullmatch(rest) or starts_word:
            return Certainty.NO
    return _inside_word(found)


def _any_is_common(words: list[str]) -> bool:
    return any(zipf(word, "ko") >= COMMON_ZIPF for word in words)


def is_lone_character(found: Alignment) -> bool:
    """Whether the term is one Chinese character, written as such."""
    return found.size == 1 and found.layout.letters[0].kind is Kind.HAN and not found.respellings


def _judge_chinese(found: Alignment, before: str, after: str) -> Certainty:
    if found.size == 1 and before.lstrip()[:1].isdigit():
        return Certainty.NO  # It counts or dates something, as in 3日.
    head, tail = _until(_NOT_HAN, before)[::-1], _until(_NOT_HAN, after)
    replaced = found.replaced()
    if not (head or tail or replaced):
        return Certainty.YES
    written = _visible(found.text[found.start : found.end])
    context, start, end = head + written + tail, len(head), len(head) + len(written)
    words = chinese.words(context)
    # The dictionary's words that the hit begins and ends in the middle of.
    left, right = (
        next((context[w.start : w.stop] for w in words if w.start < edge < w.stop), "") for edge in (start, end)
    )
    whole = any(w.start <= start and end <= w.stop for w in words)
    if found.size == 1:
        # The dictionary lists some pairs with a pronoun, which are exactly the curses that such terms are for.
        if (left or right).strip(_PRONOUNS) not in ("", written):
            return Certainty.NO
        return _inside_word(found)
    if replaced:
        if whole and chinese.is_word(left or right or written):  # 言情小说 for 艳情小说
            return Certainty.NO
        return judge_chinese_words(found, written, left, right)
    if whole or not (left or right):
        return Certainty.YES
    if found.size > SHORT_CJK_TERM:
        return _inside_word(found) if left and right else Certainty.YES
    # Subtitles put a space or a new line where prose has a comma.
    paused = any(not cut.filler.strip(" .…、") for cut in found.cuts)
    if (left and right) or (paused and chinese.is_common(left or right)):
        return Certainty.NO
    if not chinese.is_common(left or right):
        return Certainty.YES
    # One character is in a common word, and the other is a common word itself: 大麻烦.
    free = written[-1] if left else written[0]
    return Certainty.NO if zipf(free, "zh") >= GRAMMAR_ZIPF else _inside_word(found)


def _inside_word(found: Alignment) -> Certainty:
    found.reasons.add(Reason.INSIDE_WORD)
    return Certainty.LIKELY
