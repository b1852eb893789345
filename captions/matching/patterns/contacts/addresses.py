"""Finds web and e-mail addresses, with their dots and at signs in any spelling."""

import re
from collections.abc import Iterator
from itertools import accumulate

from captions.matching.judging.certainty import Certainty
from captions.matching.patterns.contacts import Contact
from captions.matching.patterns.contacts.folded import LOOK_ALIKE, Folded
from captions.matching.patterns.contacts.hosts import (
    COMMON_WORDS,
    DOT_COM_ERA,
    MESSENGER_HOSTS,
    RESPELLED_ENDINGS,
    SHARED_HOSTS,
    SURE_ENDINGS,
    WORD_ENDINGS,
    Label,
    is_invented_label,
    judge_host,
    path_at,
)
from captions.matching.patterns.contacts.numbers import national_number, number_key
from captions.matching.patterns.syntax import EMAIL, HANDLE, LINK

# In labels of a host and segments of a path. They bound the keys of one link, and the work on a long run of dots.
MAX_LABELS, MAX_SEGMENTS = 12, 4
# In characters: the longest name before an @ (RFC 5321), with room for a spelled-out "at".
MAX_MAILBOX = 80

_MAIL_HOSTS = re.compile(
    r"(?:gmail|hotmail|outlook|yahoo|icloud|proton(?:mail)?|qq|163|126|foxmail|naver|daum|hanmail)\."
)

_SPOKEN_LABELS = "|".join(label for label in RESPELLED_ENDINGS if not label.isascii())
_LABEL = (
    r"(?:[a-z0-9] ){2,62}[a-z0-9](?![a-z0-9])|(?:[a-z0-9]++(?:[-_]++\n?+(?=[a-z0-9]))?+)++"
    rf"|(?<=[닷점쩜点 ])(?:{_SPOKEN_LABELS})(?![가-힣](?<![에으을이입접로은검닷점쩜]))"
)
_DOT = r"\s?(?:[(\[{<【] ?(?:dot|[.点닷점]) ?[)\]}>】]|[.。·・•,丶、ㆍ点奌嚸닷점쩜]|(?<=\s)d[o0]t(?=\s))\s?"
_FIRST_LABEL = re.compile(rf"(?<![a-z0-9])()({_LABEL})")
_NEXT_LABEL = re.compile(rf"({_DOT})({_LABEL})")
_ENDINGS = "|".join(sorted({*SURE_ENDINGS, *WORD_ENDINGS, *RESPELLED_ENDINGS}))
# A quick test that most ordinary lines fail.
_HAS_DOT = re.compile(
    r"[.。·・•,丶、ㆍ点奌嚸닷점쩜d](?:(?<=d)[o0]t\b|(?<=[^d,]) ?[)\]}>】]?(?:(?<!\.)\s)?[a-z0-9컴콤넷씨케康]"
    rf"|(?<=[.,])\s?(?:{_ENDINGS}|[a-z] [a-z] [a-z])(?![a-z]))"
)
_SCHEME = re.compile(r"(?:h[tx]{2}ps?|ftp) ?:? ?/ ?/\s?$")
_ACCOUNT_IN_PATH = re.compile(r"(?:/[a-z]{1,2})*/[+@~]?([a-z][a-z0-9_]{3,31}|[0-9]{8,15})")
_AT = re.compile(
    r"(?<![a-z0-9._+-])([a-z0-9][a-z0-9._+-]*+(?: dot [a-z0-9]++)?)"
    r"(\s?(?:@|#|[(\[{<【] ?(?:at|@) ?[)\]}>】]|艾特|골뱅이|앳)\s?|\sat\s)$"
)
# The recogniser often loses a dot, or reads it as a space.
_WITHOUT_DOTS = re.compile(
    r"(?:www ?|(?<![a-z0-9.-])(?=[a-z]{2,30}+[0-9]{2,9}+ com))([a-z0-9-]{3,63}?) ?(com|net|org|vip|cn)(?!\.?[a-z0-9])"
)
_NATIVE_HOST = re.compile(r"([가-힣]{2,12}|[\u4e00-\u9fff]{2,6})(?:\.(com|cn|kr)(?![a-z0-9])|[닷쩜]컴)")


def find_addresses(folded: Folded) -> list[Contact]:
    text = folded.text
    found = []
    if "www" in text or " com" in text:
        for match in _WITHOUT_DOTS.finditer(text):
            host = f"{match[1]}.{match[2]}"
            found.append(Contact(LINK, *match.span(), host, host_keys(host), likely=True))
    if not (_HAS_DOT.search(text) or "www" in text or "//" in text):
        return found
    if not text.isascii() and ("컴" in text or ".c" in text or ".kr" in text):
        for match in _NATIVE_HOST.finditer(text):
            host = f"{match[1]}.{match[2] or 'com'}"
            if not DOT_COM_ERA.match(text, match.end()):
                found.append(Contact(LINK, *match.span(), host, host_keys(host), likely=True))
    for chain in _chains(text):
        for labels in _split_at_pauses(text, chain):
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
    return host + path if host in SHARED_HOSTS else host


def _chains(text: str) -> Iterator[list[Label]]:
    """Each sequence of two or more labels with dots between them."""
    position = 0
    while match := _FIRST_LABEL.search(text, position):
        position = match.end()
        if not _NEXT_LABEL.match(text, position):
            continue
        chain = []
        while match:
            chain.append(Label("".join(match[2].split()), *match.span(2), match[1]))
            position = match.end()
            match = _NEXT_LABEL.match(text, position)
        yield chain


def _split_at_pauses(text: str, chain: list[Label]) -> Iterator[list[Label]]:
    """A dot with a space beside it joins two labels only where more shows that they are one host."""
    has_scheme = text.endswith("//", 0, chain[0].start)
    labels = chain[:1]
    for index, label in enumerate(chain[1:], 1):
        following = chain[index + 1].ending if index + 1 < len(chain) else ""
        is_ending = label.ending in SURE_ENDINGS or (label.ending, following) in (("co", "kr"), ("co", "uk"))
        is_ending |= label.ending in WORD_ENDINGS and is_invented_label(labels[-1].text)
        is_ending |= f"{labels[-1].text}.{label.text}" in SHARED_HOSTS and text.startswith("/", label.end)
        is_announced = labels[-1].text == "www" or (has_scheme and index == 1)
        if label.after_pause and not (is_ending or is_announced or label.dot == "\n."):
            yield labels
            labels = []
        labels.append(label)
    yield labels


def _addresses_in(folded: Folded, labels: list[Label]) -> list[Contact]:
    """The longest host that starts with the first label. The rest may be the next sentence."""
    text, start = folded.text, labels[0].start
    if len(labels) < 2:
        return []
    before = text[max(0, start - MAX_MAILBOX) : start]
    scheme, mailbox = _SCHEME.search(before), _AT.search(before)
    is_announced = bool(scheme) or labels[0].text == "www" or bool(mailbox and mailbox[2] == "@")
    hosts = [labels[:count] for count in range(len(labels), 1, -1)]
    judged = [(judge_host(folded, host, is_announced), host) for host in hosts]
    certainty, labels = next((item for item in judged if item[0]), judged[0])
    host = ".".join([*(label.text for label in labels[:-1]), labels[-1].ending])
    host = host.replace("씨오", "co").removeprefix("www.")
    end = labels[-1].end
    if not certainty:
        # Only a list can say that "royal.casino" is a domain.
        is_plain = all(label.dot == "." for label in labels[1:]) and folded.written(labels[-1].start, end).islower()
        return [Contact("", start, end, host, host_keys(host), likely=True)] if is_plain else []

    is_misspelled = labels[-1].text.isascii() and labels[-1].text != labels[-1].ending
    path = path_at(text, end)
    end += len(path)
    path = path.replace("\n", "").lstrip(":0123456789").rstrip("/")
    link = Contact(
        LINK,
        start - len(scheme[0]) if scheme else start,
        end,
        link_value(host, path),
        host_keys(host, path),
        certainty is Certainty.LIKELY,
        LOOK_ALIKE if is_misspelled else folded.look_alike_reason(start, end),
    )
    # In https://example.com@evil.vip, what stands before the @ is only there to deceive.
    if mailbox and not _SCHEME.search(before[: mailbox.start()]):
        return _with_mailbox(link._replace(end=labels[-1].end), host, mailbox)
    if host in MESSENGER_HOSTS and (account := _ACCOUNT_IN_PATH.fullmatch(path)):
        name = national_number(account[1], True)[0] if account[1].isdigit() else account[1]
        return [link, link._replace(pattern=HANDLE, value=name, keys=(number_key(name), *link.keys))]
    return [] if text.startswith("@", end) else [link]


def _with_mailbox(link: Contact, host: str, mailbox: re.Match[str]) -> list[Contact]:
    name, at = mailbox[1].replace(" dot ", "."), mailbox[2].strip()
    address = f"{name}@{host}"
    email = link._replace(pattern=EMAIL, start=link.start - len(mailbox[0]), value=address, keys=(address, *link.keys))
    if _MAIL_HOSTS.match(host) and (at != "at" or name not in COMMON_WORDS):
        return [email]
    if at == "#" or (mailbox[2] != "@" and name in COMMON_WORDS):
        return [link]
    if at == "at":
        # "Deals at example.com" names a site. If the dot is spelled out too, it is more likely an e-mail address.
        hides_dot = link.end - link.start > len(host) + len("www")
        return [link, email._replace(likely=True)] if hides_dot or not name.isalpha() else [link]
    return [email]
