"""How Korean is spelled: syllables, their jamo, and the particles that attach to a word."""

import re
import unicodedata
from contextlib import suppress
from functools import cache, lru_cache

CONSONANTS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"

# The standard two-set keyboard (KS X 5002): the keys of the consonants, and of the vowels.
KEYS = "rRseEfaqQtTdwWczxvg", "koiOjpuPhynbml"
KEYBOARD = dict(zip("".join(KEYS), CONSONANTS + "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅛㅜㅠㅡㅣ", strict=True))

# For each onset, vowel and final in Unicode's order, one that sounds nearly the same. Tense and aspirated consonants
# become plain, vowels lose their glide, and finals become the seven that are pronounced.
_NEAR_ONSETS = "ㄱㄱㄴㄷㄷㄹㅁㅂㅂㅅㅅㅇㅈㅈㅈㄱㄷㅂㅎ"
_VOWELS = "ㅏㅐㅑㅒㅓㅔㅕㅖㅗㅘㅙㅚㅛㅜㅝㅞㅟㅠㅡㅢㅣ"
_NEAR_VOWELS = "ㅏㅐㅏㅐㅓㅐㅓㅐㅗㅏㅐㅐㅗㅜㅓㅐㅣㅜㅡㅣㅣ"
_FINALS = " ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ"
_NEAR_FINALS = " ㄱㄱㄱㄴㄴㄴㄷㄹㄱㅁㄹㄹㄹㅂㄹㅁㅂㅂㄷㄷㅇㄷㄷㄱㄷㅂㄷ"
_NEIGHBOURING_VOWELS = {"ㅏ": "ㅓㅐ", "ㅓ": "ㅏ", "ㅕ": "ㅣ", "ㅗ": "ㅜ", "ㅜ": "ㅗ", "ㅡ": "ㅣ", "ㅣ": "ㅡ"}
_RELAXED = str.maketrans("ㄲㄸㅃㅆㅉ", "ㄱㄷㅂㅅㅈ")

# From the spellings that people use to those of Unicode's names for syllables.
_ROMANISATION = [
    *[("^z", "j"), ("^ch", "C"), ("^[cq]", "k"), ("^f", "p"), ("^v", "b"), ("^l", "r"), ("^sh", "s")],
    *[("oo", "u"), ("ee|y$", "i"), ("c?k$", "g"), ("t$", "s"), ("p$", "b"), ("r$", "l")],
]
# The letters whose English names are one Korean syllable.
_LETTER_NAMES = dict(zip("BCDEGLMNOPQRTU", "비씨디이지엘엠엔오피큐알티유", strict=True))

# Unicode has no decomposition of the compound vowels, which are typed as two keys.
_COMPOUND_VOWELS = {"WA": "O-A", "WAE": "O-AE", "OE": "O-I", "WEO": "U-EO", "WE": "U-E", "WI": "U-I", "YI": "EU-I"}

# Pads a composed syllable to the length that it had in the text. It is an invisible mark.
PADDING = "\N{COMBINING GRAPHEME JOINER}"
_DECOMPOSED = re.compile("[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?")

_PARTICLE = (
    "이|가|은|는|을|를|의|에|에서|에게|한테|께|께서|와|과|도|만|로|으로|서|써|부터|까지|보다|처럼|같이|마다|조차|마저|밖에"
    "|뿐|대로|하고|요|들|님|이?(?:랑|나|라도|든|든지)"
)
_ENDING = (
    "아|야|여|입니다|입니까|이에요|예요|이었다|였다|이었어|였어|인|인데|인가|인지|임|일까"
    "|이?(?:야|다|라|라고|라는|라서|란|며|고|면|네|죠|지|냐|니|잖아)"
)
# Particles stack up, as in 들에게도, and a form of the copula or a call may close the word.
PARTICLES = re.compile(f"(?:{_PARTICLE}){{0,3}}(?:(?:{_ENDING})요?)?")
# A word that ends in 지 before one of these is a verb, as in 보지 않다, "does not see".
NEGATED_VERB = re.compile("지[는도]? ?(?:않|못[하해했한할합]|말[고라아자]|마(?:라|세요|십시오)?(?![가-힣]))")

# Everyday chat abbreviations, such as ㄱㅅ for "thanks", which are nobody's disguise.
ABBREVIATIONS = frozenset(
    ["ㄱㅅ", "ㄱㅊ", "ㄹㅇ", "ㅁㄹ", "ㅂㅇ", "ㅅㄱ", "ㅇㄷ", "ㅇㅈ", "ㅇㅋ", "ㅈㅅ", "ㅊㅋ", "ㅎㅇ"]
)


def is_syllable(character: str) -> bool:
    return "가" <= character <= "힣"


def _split(syllable: str) -> tuple[int, int, int]:
    """The numbers of a syllable's onset, vowel and final."""
    rest, final = divmod(ord(syllable) - ord("가"), len(_FINALS))
    return *divmod(rest, len(_VOWELS)), final


def _join(onset: int, vowel: int, final: int) -> str:
    return chr(ord("가") + (onset * len(_VOWELS) + vowel) * len(_FINALS) + final)


def sound(syllable: str) -> str:
    """One syllable that stands for all that sound nearly the same, such as 시 for 씨 and 쉬."""
    onset, vowel, final = _split(syllable)
    # Without a consonant, the glide is all that tells 야 from 아.
    if CONSONANTS[onset] != "ㅇ":
        vowel = _VOWELS.index(_NEAR_VOWELS[vowel])
    return _join(CONSONANTS.index(_NEAR_ONSETS[onset]), vowel, _FINALS.index(_NEAR_FINALS[final]))


@lru_cache(maxsize=1000)
def distorted_from(syllable: str) -> tuple[str, ...]:
    """The sounds from which a made-up syllable may come, by another vowel or an added final: 븅 from 병, 씪 from 씨."""
    onset, vowel, final = _split(syllable)
    sources = [_join(onset, vowel, 0), *(_join(onset, other, final) for other in range(len(_VOWELS)))]
    return tuple(dict.fromkeys(map(sound, sources)))


@cache
def distortions(syllable: str) -> tuple[str, ...]:
    """The syllable with a neighbouring vowel, or closed with a final that is hardly heard: 벌 for 발, 싯 for 시."""
    onset, vowel, final = _split(syllable)
    found = [_join(onset, _VOWELS.index(other), final) for other in _NEIGHBOURING_VOWELS.get(_VOWELS[vowel], "")]
    if not final:
        found += [_join(onset, vowel, _FINALS.index(other)) for other in "ㅅㅂ"]
    return tuple(found)


@lru_cache(maxsize=10_000)
def is_tensed(written: str, plain: str) -> bool:
    """Whether a text differs from another only by tense consonants, as 씨발 does from 시발."""
    return written != plain and spell(written).translate(_RELAXED) == spell(plain)


def with_vowel(syllable: str) -> str:
    """Every syllable without a final that has the vowel of this one."""
    return "".join(_join(onset, _split(syllable)[1], 0) for onset in range(len(CONSONANTS)))


@lru_cache(maxsize=1000)
def from_latin(letters: str) -> tuple[str, ...]:
    """The syllables that Latin letters may spell, such as 지 for zi and 씨 for C."""
    if len(letters) == 1:
        return tuple(_LETTER_NAMES.get(letters.upper(), ""))
    name = letters.lower()
    for usual, standard in _ROMANISATION:
        name = re.sub(usual, standard, name)
    found = []
    # People also write u for ㅓ, as in byung.
    for spelling in dict.fromkeys([name, re.sub("(?<!e)u", "eo", name)]):
        with suppress(KeyError):
            found.append(unicodedata.lookup(f"HANGUL SYLLABLE {spelling.upper()}"))
    return tuple(found)


def compose(text: str) -> str:
    """Join the syllables that macOS stores in pieces, without moving any character to another index."""
    if text.isascii():
        return text
    return _DECOMPOSED.sub(lambda match: unicodedata.normalize("NFC", match[0]).ljust(len(match[0]), PADDING), text)


def spell(character: str) -> str:
    """The jamo of a syllable or letter. A consonant is the same whether it opens or closes a syllable."""
    letters = []
    for jamo in unicodedata.normalize("NFKD", character):
        name = unicodedata.name(jamo, "").rpartition(" ")[2]
        try:
            letters += [unicodedata.lookup(f"HANGUL LETTER {n}") for n in _COMPOUND_VOWELS.get(name, name).split("-")]
        except KeyError:  # Some archaic jamo have no letter of their own.
            letters.append(jamo)
    return "".join(letters)
