"""Finds web and e-mail addresses, and tells them from sentences that lost a space and from file names."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from publicsuffixlist import PublicSuffixList

from captions.matching.certainty import Certainty
from captions.matching.patterns.contact import LOOK_ALIKE, Contact, Folded, is_word
from captions.matching.patterns.numbers import CONTEXT, national_number, number_key
from captions.matching.patterns.syntax import EMAIL, HANDLE, LINK

# In labels of a host and segments of a path. They bound the keys of one link, and the work on a long run of dots.
MAX_LABELS, MAX_SEGMENTS = 12, 4
# In characters: the longest name before an @ (RFC 5321), with room for a spelled-out "at".
MAX_MAILBOX = 80
# In letters. A shorter word before a dot is an abbreviation, unless a sure ending follows.
MIN_PLAIN_NAME = 3


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Endings that make a link of whatever stands before their dot.
_SURE_ENDINGS = _words("com net org cn kr vip xyz cc info biz io tv edu gov icu cyou cfd sbs tk pw hk tw jp uk ru")
# Those of the next set that often close a chat message.
_SENTENCE_ENDINGS = _words("love today one work life lol xxx")
# Endings that spam often uses, but that may also start a sentence.
_WORD_ENDINGS = _words(
    "top win bet club shop site online store app fun live life link click pro co me us gg ly ai one ltd ink work tech"
    " space website casino poker games game cash money loan world today cloud asia mobi wang xin ren buzz lol sex "
    "porn xxx cam red love"
)
# The endings of large countries, where they are no common word or type of file.
_COUNTRY_ENDINGS = _words("de fr nl eu au ca br es ch se vn th ph sg mx ua nz")
# The sure endings that are English words too.
_SURE_WORDS = _words("net info vip tv cc uk gov")
# Words that stand beside a full stop or "at" in any sentence, and are seldom the name of a site or mailbox.
_COMMON_WORDS = _words(
    "a an the this that these those my your our his her their its i we you he she it they me us him them of in on at "
    "to for from by with and or but is are was be as so not no up out now here there online more all any some early "
    "late old big first another every look today"
)
# Endings that more often belong to a file or to program code.
_FILE_ENDINGS = _words("zip mov py sh md pl rs ps so cab ai java map pub run data new int id name next")
_NOT_HOSTS = _words("asp.net vb.net ado.net")
_RESPELLED_ENDINGS = {
    **dict.fromkeys(["c0m", "corn", "c0rn", "컴", "콤", "康姆"], "com"),
    **dict.fromkeys(["n3t", "넷"], "net"),
    **dict.fromkeys(["v1p", "vlp"], "vip"),
    **{"0rg": "org", "t0p": "top", "씨오": "co", "케이알": "kr", "오알지": "org"},
}
# On these hosts the path names the account or page, and so belongs to the value.
_MESSENGER_HOSTS = _words("t.me telegram.me wa.me line.me lin.ee open.kakao.com pf.kakao.com")
_SHARED_HOSTS = _MESSENGER_HOSTS | _words(
    "bit.ly t.co t.cn url.cn dwz.cn goo.gl tinyurl.com is.gd cutt.ly rb.gy han.gl me2.do vo.la naver.me linktr.ee "
    "discord.gg chat.whatsapp.com u.wechat.com weixin.qq.com qm.qq.com youtu.be youtube.com instagram.com "
    "facebook.com x.com twitter.com tiktok.com v.douyin.com onlyfans.com blog.naver.com cafe.naver.com"
)
_MAIL_HOSTS = re.compile(
    r"(?:gmail|hotmail|outlook|yahoo|icloud|proton(?:mail)?|qq|163|126|foxmail|naver|daum|hanmail)\."
)

_SPOKEN_LABELS = "|".join(label for label in _RESPELLED_ENDINGS if not label.isascii())
_LABEL = (
    r"(?:[a-z0-9] ){2,62}[a-z0-9](?![a-z0-9])|(?:[a-z0-9]++(?:[-_]++\n?+(?=[a-z0-9]))?+)++"
    rf"|(?<=[닷점쩜点 ])(?:{_SPOKEN_LABELS})(?![가-힣](?<![에으을이입접로은검닷점쩜]))"
)
_DOT = r"\s?(?:[(\[{<【] ?(?:dot|[.点닷점]) ?[)\]}>】]|[.。·・•,丶、ㆍ点奌嚸닷점쩜]|(?<=\s)d[o0]t(?=\s))\s?"
_FIRST_LABEL = re.compile(rf"(?<![a-z0-9])()({_LABEL})")
_NEXT_LABEL = re.compile(rf"({_DOT})({_LABEL})")
# A quick test that most ordinary lines fail.
_HAS_DOT = re.compile(
    r"[.。·・•,丶、ㆍ点奌嚸닷점쩜d](?:(?<=d)[o0]t\b|"
    r"(?<=[^d,]) ?[)\]}>】]?\s?[a-z0-9컴콤넷씨케康]|(?<=,) ?(?:com|net|vip|cn))"
)
_SCHEME = re.compile(r"(?:h[tx]{2}ps?|ftp) ?:? ?/ ?/\s?$")
_PATH = re.compile(r"(?::\d{2,5})?(?:(?:/\n?|\?(?=\w+=))[a-z0-9_~%&=+#?@!./:-]{0,200})?")
_ACCOUNT_IN_PATH = re.compile(r"(?:/[a-z]{1,2})*/[+@~]?([a-z][a-z0-9_]{3,31}|[0-9]{8,15})")
_AT = re.compile(
    r"(?<![a-z0-9._+-])([a-z0-9][a-z0-9._+-]*+(?: dot [a-z0-9]++)?)"
    r"(\s?(?:@|#|[(\[{<【] ?(?:at|@) ?[)\]}>】]|艾特|골뱅이|앳)\s?|\sat\s)$"
)
_INVITATION = re.compile(r"(?:\b(?:visit|go ?to|join|site|link|url)|网址|官网|访问|登录|上|주소|접속)[ :\n]{0,3}$")
_SENTENCE_GOES_ON = re.compile(r"['’]|[ ,]{1,2}[a-z]")
_DOT_COM_ERA = re.compile(r"\s?(?:bubble|boom|era|crash|bust|compan|버블|기업)")
# The recogniser often loses a dot, or reads it as a space.
_WITHOUT_DOTS = re.compile(
    r"(?:www ?|(?<![a-z0-9.-])(?=[a-z]{2,30}+[0-9]{2,9}+ com))([a-z0-9-]{3,63}?) ?(com|net|org|vip|cn)(?!\.?[a-z0-9])"
)
_NATIVE_HOST = re.compile(r"([가-힣]{2,12}|[\u4e00-\u9fff]{2,6})(?:\.(com|cn|kr)(?![a-z0-9])|[닷쩜]컴)")


class _Label(NamedTuple):
    text: str
    start: int
    end: int
    dot: str  # As written before the label.

    @property
    def ending(self) -> str:
        return _RESPELLED_ENDINGS.get(self.text, self.text)

    @property
    def after_pause(self) -> bool:
        """Whether its dot could as well be the punctuation of a sentence."""
        return self.dot != "." and self.dot.strip() in ".。·・•,丶、ㆍ"


def find_addresses(folded: Folded) -> list[Contact]:
    text = folded.text
    found = []
    if "www" in text or " com" in text:
        for match in _WITHOUT_DOTS.finditer(text):
            host = f"{match[1]}.{match[2]}"
            found.append(Contact(LINK, *match.span(), host, host_keys(host), likely=True))
    if not _HAS_DOT.search(text):
        return found
    if not text.isascii() and ("컴" in text or ".c" in text or ".kr" in text):
        for match in _NATIVE_HOST.finditer(text):
            host = f"{match[1]}.{match[2] or 'com'}"
            if not _DOT_COM_ERA.match(text, match.end()):
                found.append(Contact(LINK, *match.span(), host, host_keys(host), likely=True))
    for chain in _chains(text):
        for labels in _split_at_pauses(chain, text.endswith("//", 0, chain[0].start)):
            found += _addresses_in(folded, labels[-MAX_LABELS:])
    return found


def host_keys(host: str, path: str = "") -> tuple[str, ...]:
    """The host and the domains above it, each alone, with the beginnings of the path, and as an ending."""
    labels = host.split(".")
    domains = [".".join(labels[index:]) for index in range(len(labels))]
    segments = re.findall(r"[/?][^/?#]*", path)[:MAX_SEGMENTS]
    paths = dict.fromkeys(["", *accumulate(segments), path])
    return *(domain + start for domain in domains[:-1] for start in paths), *(f"*.{domain}" for domain in domains)


def link_value(host: str, path: str) -> str:
    return host + path if host in _SHARED_HOSTS else host


def _chains(text: str) -> Iterator[list[_Label]]:
    """Each sequence of two or more labels with dots between them."""
    position = 0
    while match := _FIRST_LABEL.search(text, position):
        position = match.end()
        if not _NEXT_LABEL.match(text, position):
            continue
        chain = []
        while match:
            chain.append(_Label("".join(match[2].split()), *match.span(2), match[1]))
            position = match.end()
            match = _NEXT_LABEL.match(text, position)
        yield chain


def _split_at_pauses(chain: list[_Label], has_scheme: bool) -> Iterator[list[_Label]]:
    """A dot with a space beside it joins two labels only after a scheme or "www", or before a known ending."""
    labels = chain[:1]
    for index, label in enumerate(chain[1:], 1):
        following = chain[index + 1].ending if index + 1 < len(chain) else ""
        is_ending = label.ending in _SURE_ENDINGS or (label.ending, following) in (("co", "kr"), ("co", "uk"))
        is_ending |= label.ending in _WORD_ENDINGS and _is_coined(labels[-1].text)
        is_announced = labels[-1].text == "www" or (has_scheme and index == 1)
        if label.after_pause and not (is_ending or is_announced or label.dot == "\n."):
            yield labels
            labels = []
        labels.append(label)
    yield labels


def _addresses_in(folded: Folded, labels: list[_Label]) -> list[Contact]:
    """The longest host that starts with the first label. The rest may be the next sentence."""
    text, start = folded.text, labels[0].start
    if len(labels) < 2:
        return []
    before = text[max(0, start - MAX_MAILBOX) : start]
    scheme, mailbox = _SCHEME.search(before), _AT.search(before)
    is_announced = bool(scheme) or labels[0].text == "www" or bool(mailbox and mailbox[2] == "@")
    hosts = [labels[:count] for count in range(len(labels), 1, -1)]
    judged = [(_judge(folded, host, is_announced), host) for host in hosts]
    certainty, labels = next((item for item in judged if item[0]), judged[0])
    host = (
        ".".join([*(label.text for label in labels[:-1]), labels[-1].ending]).replace("씨오", "co").removeprefix("www.")
    )
    end = labels[-1].end
    if not certainty:
        # Only a list can say that "royal.casino" is a domain.
        is_plain = all(label.dot == "." for label in labels[1:]) and folded.written(labels[-1].start, end).islower()
        return [Contact("", start, end, host, host_keys(host), likely=True)] if is_plain else []

    is_misspelled = labels[-1].text.isascii() and labels[-1].text != labels[-1].ending
    path = _path(text, end)
    end += len(path)
    path = path.replace("\n", "").lstrip(":0123456789").rstrip("/")
    link = Contact(
        LINK,
        start - len(scheme[0]) if scheme else start,
        end,
        link_value(host, path),
        host_keys(host, path),
        certainty is Certainty.LIKELY,
        LOOK_ALIKE if is_misspelled else folded.disguise(start, end),
    )
    # In https://example.com@evil.vip, what stands before the @ is only there to deceive.
    if mailbox and not _SCHEME.search(before[: mailbox.start()]):
        return _with_mailbox(link._replace(end=labels[-1].end), host, mailbox)
    if host in _MESSENGER_HOSTS and (account := _ACCOUNT_IN_PATH.fullmatch(path)):
        name = national_number(account[1], True)[0] if account[1].isdigit() else account[1]
        return [link, link._replace(pattern=HANDLE, value=name, keys=(number_key(name), *link.keys))]
    return [] if text.startswith("@", end) else [link]


def _path(text: str, start: int) -> str:
    match = _PATH.match(text, start)
    return match[0].rstrip(".?!:\n") if match else ""


def _with_mailbox(link: Contact, host: str, mailbox: re.Match[str]) -> list[Contact]:
    name, at = mailbox[1].replace(" dot ", "."), mailbox[2].strip()
    address = f"{name}@{host}"
    email = link._replace(pattern=EMAIL, start=link.start - len(mailbox[0]), value=address, keys=(address, *link.keys))
    if _MAIL_HOSTS.match(host) and (at != "at" or name not in _COMMON_WORDS):
        return [email]
    if at == "#" or (mailbox[2] != "@" and name in _COMMON_WORDS):
        return [link]
    if at == "at":
        # "Deals at example.com" invites to a site. Who spells out the dot as well is more likely hiding an address.
        hides_dot = link.end - link.start > len(host) + len("www")
        return [link, email._replace(likely=True)] if hides_dot or not name.isalpha() else [link]
    return [email]


def _judge(folded: Folded, labels: list[_Label], is_announced: bool) -> Certainty:
    """Whether the labels are a host. It is announced by a scheme, "www" or an @."""
    name, last = labels[-2:]
    ending = last.ending
    host = ".".join(label.ending for label in labels)
    has_path = len(_path(folded.text, last.end)) > len("/x")
    if ending.isdigit():
        is_ip_address = len(labels) == 4 and all(label.text.isdigit() and len(label.text) <= 3 for label in labels)
        return Certainty.YES if is_ip_address and (is_announced or has_path) else Certainty.NO
    suffix = _suffixes().publicsuffix(host)
    if not suffix or suffix == host or host in _NOT_HOSTS or host == f"www.{ending}":
        return Certainty.NO
    written = folded.written(last.start, last.end)
    starts_sentence = written.istitle() and is_word(ending) and ending not in _SURE_ENDINGS - _SURE_WORDS
    follows_host = any(label.ending in _SURE_ENDINGS for label in labels[1:-1])
    if follows_host and "." not in suffix:
        # "example.com.Now" ends at com, but example.com.evil.so does not.
        is_word_after_host = name.ending in _SURE_ENDINGS and (starts_sentence or ending in _COMMON_WORDS)
        return Certainty.NO if is_word_after_host else Certainty.YES
    if is_announced or (host in _SHARED_HOSTS and has_path):
        return Certainty.YES
    if len(name.text) == 1 and written.istitle():
        return Certainty.NO
    # A numbered item or a time of day: 2.vip, 8点live.
    if name.text.isdigit() and len(name.text) < (2 if ending == "com" else 3):
        return Certainty.NO
    if last.dot == ".":
        return _judge_plain(folded, labels, starts_sentence, has_path or "." in suffix)
    is_coined = _is_coined(name.text)
    if last.after_pause:
        is_unlike_a_word = (ending in ("com", "xyz") and last.dot != ", ") or last.dot == " . "
        if is_unlike_a_word or "." in suffix or (is_coined and not starts_sentence):
            return Certainty.YES if is_coined else Certainty.LIKELY
        return Certainty.NO
    if name.text in _COMMON_WORDS or (not is_coined and _DOT_COM_ERA.match(folded.text, last.end)):
        return Certainty.NO
    is_known = ending in _SURE_ENDINGS or (ending in _WORD_ENDINGS and not (name.text.isdigit() or is_word(name.text)))
    return Certainty.YES if is_known or "." in suffix or has_path or is_coined else Certainty.NO


def _judge_plain(folded: Folded, labels: list[_Label], starts_sentence: bool, has_link_shape: bool) -> Certainty:
    """For a host with an ordinary dot before its ending."""
    name, last = labels[-2:]
    ending, is_coined = last.ending, _is_coined(name.text)
    if ending in _SURE_ENDINGS:
        is_lost_space = is_word(name.text) and (
            starts_sentence or (ending in _SURE_WORDS and name.text in _COMMON_WORDS)
        )
        return Certainty.NO if is_lost_space and not has_link_shape else Certainty.YES
    if name.text.isdigit() and (ending not in _WORD_ENDINGS or starts_sentence):
        return Certainty.NO
    if has_link_shape:
        return Certainty.YES
    goes_on = _SENTENCE_GOES_ON.match(folded.text, last.end)
    if is_coined:
        if ending in _WORD_ENDINGS:
            return Certainty.LIKELY if starts_sentence else Certainty.YES
        is_other = ending in _FILE_ENDINGS or (is_word(ending) and (starts_sentence or goes_on))
        return Certainty.NO if is_other else Certainty.LIKELY
    if starts_sentence or name.text in _COMMON_WORDS or len(name.text) < MIN_PLAIN_NAME:
        return Certainty.NO
    if ending not in _WORD_ENDINGS and ending not in _COUNTRY_ENDINGS:
        return Certainty.NO
    if _INVITATION.search(folded.text, max(0, labels[0].start - CONTEXT), labels[0].start):
        return Certainty.YES
    if ending in _COMMON_WORDS or ending in _SENTENCE_ENDINGS:
        stands_alone = last.end - labels[0].start == len(folded.text.strip())
        return Certainty.LIKELY if stands_alone and len(labels) == 2 else Certainty.NO
    if is_word(name.text):
        is_slogan = len(labels) > 2 and is_word(labels[-3].text)  # eat.sleep.game
        return Certainty.NO if goes_on or is_slogan else Certainty.LIKELY
    return Certainty.LIKELY if goes_on else Certainty.YES


def _is_coined(label: str) -> bool:
    """Whether a label looks made for a domain, as example88 does, and is no word, amount or ordinal."""
    return bool(re.search(r"[a-z]{2}[-_]?\d\d|[a-z]{3}[-_]?\d|\d{2}[-_]?[a-z]{3}|[a-z]\d{3}", label))


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList(accept_unknown=False, only_icann=True)
