"""Finds messenger accounts: the name of an app, in slang or not, with an account after it."""

import re

from captions.matching.patterns.contacts import Contact
from captions.matching.patterns.contacts.folded import LABEL_REACH, Folded, is_word
from captions.matching.patterns.contacts.numbers import UNIT
from captions.matching.patterns.syntax import HANDLE

# In characters. An account that is clearly marked as one may be one shorter.
MIN_ACCOUNT = 5
# A number of this many digits after the name of an app is more often a sum of money than an account.
MAX_AMOUNT_DIGITS = 6

_GAP = r"[\W_]{0,2}"
_APPS = [
    rf"[微薇徽威维围唯卫胃溦嶶葳v]{_GAP}[信芯]|[微薇徽威v]{_GAP}[心新星❤♥💗💕💖]|[微薇]{_GAP}[x电]|w{_GAP}信",
    r"[加+➕十伽茄] ?(?:[微薇徽威维]|我?[vq](?![xq])(?=[^a-z]|[a-z]{3,32}+[0-9_])|扣|赖|企鹅|飞机)(?! ?[信芯心扣博])",
    r"[vq] ?(?=[号群])",
    # The recogniser reads a heart as some letter, and ㅌㄹ as E2.
    r"[微薇徽威][a-z]信|(?<![a-z0-9])[eㅌ巨][2z己ㄹ](?= ?@)",
    r"扣 ?扣|抠抠|叩叩|寇寇|🐧|纸飞机|电报|公众号|陌陌|钉钉|旺旺",
    rf"카{_GAP}톡|[까카][똑톡툑]|카카오 ?톡?|ㅋ ?[ㅌ톡]|카ㅌ|오픈 ?(?:카?톡|채팅)|옾[톡챗]|위챗|[왓와]츠앱",
    rf"[텔탤]{_GAP}[레래](?: ?그[램렘])?(?![비토마])|텔그|텔ㄹ|ㅌ{_GAP}[ㄹ레](?:ㄱㄹ|그램)?",
]
_LATIN_APPS = [
    r"we ?chat|wei ?xin|v[ .]?x|wx|q[ .]?q|te[l1i]egram|tg|whats ?app?|kakao(?: ?talk)?|katalk",
    r"skype|snapchat|kik|discord|viber|zalo|wickr|threema",
]
# These are ordinary words too, so the account must be marked as one.
_AMBIGUOUS_APPS = r"飞机|企鹅|蝙蝠|卫星|[微薇扣赖✈]|(?<![가-힣])(?:라인|톡|텔|시그널|디코|디엠)"
_AMBIGUOUS_LATIN_APPS = r"line|signal|snap|tele|wa|ws|[vq]|dm(?: me)?(?: on (?:insta(?:gram)?|ig))?"
# A name starts a Latin word, or starts with one of these. Testing that first skips most characters of a text.
_FIRST_CHARACTERS = "+qvw" + "".join(sorted({c for c in "".join([*_APPS, _AMBIGUOUS_APPS]) if not c.isascii()}))
_APP = re.compile(
    rf"(?=[{_FIRST_CHARACTERS}]|[a-z](?<![a-z].))"
    rf"(?:(?P<sure>{'|'.join(_APPS)}|(?<![a-z@_])(?:{'|'.join(_LATIN_APPS)})(?=id|[^a-z]|$|[a-z]{{1,32}}+[0-9_]))"
    rf"|{_AMBIGUOUS_APPS}|(?<![a-z0-9@_])(?:{_AMBIGUOUS_LATIN_APPS})(?=id\b|[^a-z]|$))"
)
# Quick tests that most ordinary lines fail.
_HAS_ACCOUNT = re.compile(r"[0-9_@:](?:(?<=[_@])|(?<=[a-z].)|(?<=[a-z][-.# ].)|[a-z]{3})")
_HAS_LATIN_SIGN = re.compile(r"id\b|gram|chat|kakao|skype")
_HAS_LETTERS = re.compile(r"[a-z]{4}|[a-z] [a-z] [a-z]")
_LABEL = r"[账帐]?号码?|呺|群号?|아이디|(?:id|username|user|handle|account|number)(?![a-z])"
_LINKING_WORD = (
    r"(?:me|us|at|on|is|add|contact|channel|group)(?![a-z0-9_])|好友|客服|咨询|联系|搜索|添加|同号|详聊|[是为加我搜请]"
    r"|연락|문의|상담|친추|친구|추가|검색|채널|주세요|으로|[는은로방]"
)
_BETWEEN = re.compile(rf"(?:{_LABEL}|{_LINKING_WORD}|[^\w.。!?,]|[,.](?! )|[_ㅡ丶ㆍ]){{0,10}}+")
_ACCOUNT = re.compile(
    r"(?:[a-z0-9] ){4,31}[a-z0-9](?![a-z0-9])|[a-z0-9](?:[a-z0-9]|[-_.](?=[a-z0-9_])|_\s(?=\d)|#(?=\d{4})){2,39}+"
)
_CLEAR_ACCOUNT = re.compile(r"[a-z]{3,20}(?:_[a-z0-9_]{2,20}+|[0-9]{2,12}+)(?![a-z0-9@]|\.[a-z0-9])")
_DETACHED_DIGITS = re.compile(r" \d{2,8}+(?![a-z:%]|[.,]\d)")
_NOT_AN_ACCOUNT = re.compile(
    r"(?:iphone|ipad|ios|android|windows|win|mac|macos|galaxy|harmonyos|version|ver|v|top|covid|no)[-_.]?[\d.]+(?:pro|max)?"
    r"|[\d.-]+(?:[a-z]{1,3}|times|days|hours)?|(?:https?|www)\b.*|.*\.(?:com|net|org|me|cn|kr|exe|apk|pdf|jpg|png|mp4)"
)
_QQ = re.compile("[q扣抠叩寇企🐧]")
_WATERMARK = re.compile(r"(?:抖音|快手|小红书|视频)号:? ?$")
_ADDING = re.compile(r"(?:[加+➕]我?|\b(?:add|contact|message|dm|text|my)(?: me| us)?(?: on| via)?) ?$")
# The account stands first: 13800138000(微信同号), @example on Telegram.
_SAME_NUMBER = re.compile(r"[\W_]{0,3}(?:[微薇v][信x]?同[号步]|同[微薇v])")
_ACCOUNT_ON_APP = re.compile(rf"@([a-z][a-z0-9_]{{3,31}}) (?:on |in |via |\()(?:{'|'.join(_LATIN_APPS)}|line|signal)\b")


def find_handles(folded: Folded, numbers: list[Contact]) -> list[Contact]:
    """`numbers` are the rows of digits in the text, any of which may be an account."""
    text = folded.text
    if not (numbers or _HAS_ACCOUNT.search(text) or (_HAS_LATIN_SIGN if text.isascii() else _HAS_LETTERS).search(text)):
        return []
    found = [
        number._replace(pattern=HANDLE) for number in numbers if number.pattern and _SAME_NUMBER.match(text, number.end)
    ]
    if "@" in text:
        found += [Contact(HANDLE, *match.span(), match[1], (match[1],)) for match in _ACCOUNT_ON_APP.finditer(text)]
    # The first at each start is the best.
    number_at = {number.start: number for number in reversed(numbers)}
    position = 0
    while app := _APP.search(text, position):
        position = app.end()
        if handle := _handle_after(folded, app, number_at):
            found.append(handle)
            position = handle.end
    return found


def _handle_after(folded: Folded, app: re.Match[str], number_at: dict[int, Contact]) -> Contact | None:
    text = folded.text
    between = _BETWEEN.match(text, app.end())
    assert between  # It also matches nothing.
    start = between.end()
    is_labelled = bool(re.search(f"@|{_LABEL}", between[0]))
    before = text[max(0, app.start() - LABEL_REACH) : app.start()]
    is_invited = bool(_ADDING.search(before))
    if _WATERMARK.search(before):
        return None
    # A number starts at its plus or bracket.
    number = next((number_at[index] for index in range(start - 2, start + 1) if index in number_at), None)
    if not (app["sure"] or is_labelled or is_invited or ":" in between[0]):
        return _after_ordinary_word(folded, app, start, number)

    account = _ACCOUNT.match(text, start)
    is_longer = account and number and account.end() > number.end and not number.pattern
    if number and number.end > start and not is_longer:
        is_account = number.pattern or _is_numeric_account(text, app, number, is_labelled)
        return number._replace(pattern=HANDLE, start=app.start(), likely=False) if is_account else None
    if not account or app[0] == "q" or text.startswith("@", account.end()) or _APP.fullmatch(account[0]):
        return None
    return _named_account(folded, app, account, is_labelled, is_invited)


def _is_numeric_account(text: str, app: re.Match[str], number: Contact, is_labelled: bool) -> bool:
    """For a number that is no phone number."""
    if UNIT.match(text, number.end):
        return False
    is_marked = is_labelled or bool(_QQ.search(app[0]))
    if len(number.value) > MAX_AMOUNT_DIGITS:
        return is_marked or bool(app["sure"])
    return is_marked and bool(app["sure"]) and not number.value.endswith("00")


def _named_account(
    folded: Folded, app: re.Match[str], account: re.Match[str], is_labelled: bool, is_invited: bool
) -> Contact | None:
    text, (start, end) = folded.text, account.span()
    between = text[app.end() : start]
    # Latin letters stand out after a Chinese or Korean name, but are the rest of the sentence after an English one.
    stands_out = not app[0].isascii()
    is_announced = is_labelled or is_invited or stands_out or ":" in between
    name = "".join(account[0].split())
    digits = _DETACHED_DIGITS.match(text, end)
    if digits and name.isalpha() and is_announced and app["sure"] and not UNIT.match(text, digits.end()):
        name, end = name + digits[0].strip(), digits.end()
    is_invented = bool(re.search("[0-9_]", name))
    shortest = MIN_ACCOUNT - 1 if is_labelled or (is_invented and is_announced) else MIN_ACCOUNT
    if len(name) < shortest or _NOT_AN_ACCOUNT.fullmatch(name):
        return None
    handle = Contact(HANDLE, app.start(), end, name, (name,), False, folded.look_alike_reason(start, end))
    if is_invented or "@" in between:
        return handle
    if not (is_announced if app["sure"] else is_labelled):
        return None
    if all(map(is_word, re.split("[-.]", name))):
        signs = [is_labelled, stands_out, ":" in between, is_labelled and end == len(text)]
        return handle if sum(signs) > 1 else None
    if is_labelled or ":" in between:
        return handle
    # With a capital letter, it is the name of another app or a product.
    return handle._replace(likely=True) if folded.written(start, end).islower() else None


def _after_ordinary_word(folded: Folded, app: re.Match[str], start: int, number: Contact | None) -> Contact | None:
    """An unmarked account after a name such as 飞机 or LINE. Only capitals tell a Latin name from the word."""
    if app[0].isascii() and not folded.written(*app.span()).isupper():
        return None
    if number and number.end > start:
        is_account = number.pattern or (_QQ.search(app[0]) and len(number.value) > MAX_AMOUNT_DIGITS)
        return number._replace(pattern=HANDLE, start=app.start(), likely=True) if is_account else None
    account = _CLEAR_ACCOUNT.match(folded.text, start)
    return Contact(HANDLE, app.start(), account.end(), account[0], (account[0],), likely=True) if account else None
