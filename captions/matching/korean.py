"""How Korean is spelled: syllables, their jamo, and the particles that attach to a word."""

import re
import unicodedata

CONSONANTS = "ㄱㄲㄴㄷㄸㄹㅁㅂㅃㅅㅆㅇㅈㅉㅊㅋㅌㅍㅎ"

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


def compose(text: str) -> str:
    """Join the syllables that macOS stores in pieces, without moving any character to another index."""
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
