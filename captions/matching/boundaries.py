"""Respects words: whether a term stands on its own in the text, or is only part of something else."""

import re
from functools import cache

from captions.matching import chinese, korean
from captions.matching.alignment import TINY, Alignment
from captions.matching.certainty import Certainty
from captions.matching.disguises import MIN_GROUPED_NUMBER, UNMISTAKABLE
from captions.matching.folding import SURFACE, Kind, fold
from captions.matching.values import Reason

# In characters on either side of a hit. It is longer than nearly any word, and keeps long texts linear.
CONTEXT = 12
# In Korean syllables or Chinese characters. Terms up to this size turn up inside and across ordinary words.
SHORT = 2
# On the Zipf scale, where 3 is once in a million words and 6 once in a thousand.
COMMON_ZIPF = 4.0
GRAMMAR_ZIPF = 5.8
# In occurrences in jieba's corpus: about once in a million words. Its rarer entries are often no words at all.
COMMON_CHINESE = 70

_CONTRACTION = re.compile(r"[a-z]['’](?:s|t|d|m|ll|re|ve)(?![a-z])")
_LETTERS = re.compile(r"[^\W\d_\u0e00-\u0e7f\u1100-\u11ff\u2e80-\U0010ffff]").match
_NOT_HAN = re.compile(r"[^\u3400-\u9fff\U00020000-\U0003ffff]")
_NOT_SYLLABLE = re.compile("[^가-힣]")
_NOT_SUBSTITUTE = re.compile(r"[^\d@$!]")
_PRONOUNS = "我你妳他她"


def judge_boundaries(found: Alignment) -> Certainty:
    text, letters = found.text, found.layout.letters
    # Both read away from the hit, so that one rule serves either side.
    before = _visible(text[max(0, found.start - CONTEXT) : found.start])[::-1]
    after = _visible(text[found.end : found.end + CONTEXT])
    if found.layout.domain:
        return _judge_domain(found, before, after)
    edges = (letters[0], found.start, before, found.start), (letters[-1], found.end - 1, after, found.end)
    for (letter, index, beyond, edge), symbols in zip(edges, found.layout.gaps[:: found.size], strict=True):
        if symbols:
            # "13." is not in "13.5", but "c++" is in "c++11".
            if letter.kind is Kind.DIGIT and beyond[:1].isdigit():
                return Certainty.NO
            continue
        spaced = letter.kind in (Kind.LETTER, Kind.DIGIT) or fold(text[index]).kind is Kind.LETTER
        if spaced and beyond[:1].strip() and _runs_on(found, letter.kind is Kind.DIGIT, beyond, edge):
            return Certainty.NO
    kinds = {letter.kind for letter in letters}
    if Kind.HANGUL in kinds:
        return _judge_korean(found, before, after)
    if Kind.HAN in kinds:
        return _judge_chinese(found, before, after)
    if found.cuts and found.spelled_out and found.size < UNMISTAKABLE:
        # More letters spelled out in the same way may be the rest of its word, or the next word.
        more = re.compile(re.escape(found.cuts[0].filler) + "[a-z](?![a-z])")
        if more.match(before) or more.match(after):
            return Certainty.NO if found.size <= TINY else _inside_word(found)
    return Certainty.NO if _is_ordinary_english(found, before, after) else Certainty.YES


def _visible(text: str) -> str:
    return text.translate(SURFACE).replace("\0", "")


def _until(stop: re.Pattern[str], text: str) -> str:
    return stop.split(text, 1)[0]


@cache
def _frequencies(language: str) -> dict[str, float]:
    import wordfreq  # Slow to load, and few texts need it.

    return wordfreq.get_frequency_dict(language, "small")


def _reaches(word: str, language: str, zipf: float) -> bool:
    return bool(_frequencies(language).get(word, 0) >= 10 ** (zipf - 9))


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
            (found.size >= UNMISTAKABLE and re.fullmatch("[a-z][A-Z]", pair))
            or re.search("[a-zA-Z][🇦-🇿]|[🇦-🇿][a-zA-Z]", pair)
        )
    if found.size <= TINY and Reason.SUBSTITUTE in found.reasons and re.match(r"[.,:]\d", beyond):
        return True  # The end of a number, as in 2.0mg.
    # These may be letters in disguise, as in cl@ss and anal1st, or part of a model's name, as in cp2077.
    run = _until(_NOT_SUBSTITUTE, beyond)
    if not run or found.size >= UNMISTAKABLE or re.search(r"\d{5}", run):
        return False
    if found.size <= TINY:
        return any(map(str.isdigit, run)) or bool(_LETTERS(beyond, len(run)))
    return run.isdigit() and len(run) < 3 and bool(_LETTERS(beyond, len(run)))


def _is_ordinary_english(found: Alignment, before: str, after: str) -> bool:
    if re.match("['’]t(?![a-z])", after):
        return True
    if not found.cuts or found.size >= UNMISTAKABLE or found.spelled_out:
        return False
    pieces = found.pieces()
    if _CONTRACTION.search(before[:2][::-1] + _visible(found.text[found.start : found.end])):
        return True
    # "Pen is" is two words, but "sh it" and "hard core" are one in disguise.
    return (
        all(cut.filler in " -" for cut in found.cuts)
        and any(_reaches(piece, "en", GRAMMAR_ZIPF) for piece in pieces)
        and all(
            piece in "ai"
            if len(piece) == 1
            else _reaches(piece, "en", GRAMMAR_ZIPF if len(piece) == 2 else COMMON_ZIPF)
            for piece in pieces
        )
    )


def _judge_korean(found: Alignment, before: str, after: str) -> Certainty:
    letters = found.layout.letters
    head = _until(_NOT_SYLLABLE, before)[::-1] if letters[0].kind is Kind.HANGUL else ""
    tail = _until(_NOT_SYLLABLE, after) if letters[-1].kind is Kind.HANGUL else ""
    if not korean.is_syllable(found.text[found.end - 1]) and re.match("[ㅏ-ㅛㅝ-ㅟㅡ-ㅣ]", after):
        return Certainty.NO  # The last consonant opens the next syllable. ㅜ and ㅠ are left out, being tears.
    if len(found.changed(Reason.INITIAL)) == found.size and re.search("[ㄱ-ㅊㅌㅍㅏ-ㅛ]", before[:1] + after[:1]):
        return Certainty.NO  # Part of a longer run of consonants. ㅋ and ㅎ are left out, being laughter.
    short = found.size <= SHORT
    if short and korean.NEGATED_VERB.match(found.text[found.end - 1] + after):
        return Certainty.NO
    starts = not head and not (short and before[:1].isdigit())
    if starts and (not tail or korean.PARTICLES.fullmatch(tail)):
        return Certainty.YES
    written = _visible(found.text[found.start : found.end])
    if found.cuts or (short and " " in written):
        return Certainty.NO
    if head and " " in written:
        # 지원금 보장 does not say 원금 보장, but after a whole word a space may only have been lost.
        return _inside_word(found) if len(head) > 1 and _reaches_any([head]) else Certainty.NO
    if not short or found.reasons & {Reason.JAMO, Reason.INITIAL}:
        return Certainty.YES
    # The term's first syllable ends an ordinary word, and the rest is a particle or starts the next: 번호로, 도시발전.
    if head and _reaches_any([head[n:] + written[0] for n in range(len(head))]):
        rest = written[1:] + tail
        if (
            not written[1:]
            or korean.PARTICLES.fullmatch(rest)
            or _reaches_any([rest[:n] for n in range(2, len(rest) + 1)])
        ):
            return Certainty.NO
    return _inside_word(found)


def _reaches_any(words: list[str]) -> bool:
    return any(_reaches(word, "ko", COMMON_ZIPF) for word in words)


def _judge_chinese(found: Alignment, before: str, after: str) -> Certainty:
    if found.size == 1 and before.lstrip()[:1].isdigit():
        return Certainty.NO  # It counts or dates something, as in 3日.
    head, tail = _until(_NOT_HAN, before)[::-1], _until(_NOT_HAN, after)
    homophones = found.changed(Reason.HOMOPHONE)
    if not (head or tail or homophones):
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
    if homophones:
        changed = {pair.place for pair in homophones}
        # An ordinary word explains the change: 大家微信 does not say 加微信.
        stolen = (left and found.start in changed) or (right and found.end - 1 in changed)
        if stolen or (whole and _is_common(left or right or written)) or ((left or right) and len(changed) > 1):
            return Certainty.NO
        return _inside_word(found) if _is_common(left or right) else Certainty.YES
    if whole or not (left or right):
        return Certainty.YES
    if found.size > SHORT:
        return _inside_word(found) if left and right else Certainty.YES
    # Subtitles put a space or a new line where prose has a comma.
    paused = any(not cut.filler.strip(" .…、") for cut in found.cuts)
    if (left and right) or (paused and _is_common(left or right)):
        return Certainty.NO
    return _inside_word(found) if _is_common(left or right) else Certainty.YES


def _is_common(word: str) -> bool:
    return bool(word) and chinese.frequency(word) >= COMMON_CHINESE


def _inside_word(found: Alignment) -> Certainty:
    found.reasons.add(Reason.INSIDE_WORD)
    return Certainty.LIKELY
