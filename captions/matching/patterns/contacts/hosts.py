"""Decides whether words with dots between them are a host, or a sentence that lost a space, or a file name."""

import re
from functools import cache
from typing import NamedTuple

from publicsuffixlist import PublicSuffixList

from captions.matching.judging.certainty import Certainty
from captions.matching.patterns.contacts.folded import LABEL_REACH, Folded, is_word

# In letters. A shorter word before a dot is an abbreviation, unless a sure ending follows.
MIN_PLAIN_NAME = 3


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Endings that make a link of whatever stands before their dot.
SURE_ENDINGS = _words("com net org cn kr vip xyz cc info biz io tv edu gov icu cyou cfd sbs tk pw hk tw jp uk ru")
# Those of the next set that often close a chat message.
_SENTENCE_ENDINGS = _words("love today one work life lol xxx")
# Endings that spam often uses, but that may also start a sentence.
WORD_ENDINGS = _words(
    "top win bet club shop site online store app fun live life link click pro co me us gg ly ai one ltd ink work tech"
    " space website casino poker games game cash money loan world today cloud asia mobi wang xin ren buzz lol sex "
    "porn xxx cam red love"
)
# The endings of large countries, where they are no common word or type of file.
_COUNTRY_ENDINGS = _words("de fr nl eu au ca br es ch se vn th ph sg mx ua nz")
# The sure endings that are English words too.
_SURE_WORDS = _words("net info vip tv cc uk gov")
# Words that stand beside a full stop or "at" in any sentence, and are seldom the name of a site or mailbox.
COMMON_WORDS = _words(
    "a an the this that these those my your our his her their its i we you he she it they me us him them of in on at "
    "to for from by with and or but is are was be as so not no up out now here there online more all any some early "
    "late old big first another every look today"
)
# Endings that more often belong to a file or to program code.
_FILE_ENDINGS = _words("zip mov py sh md pl rs ps so cab ai java map pub run data new int id name next")
_NOT_HOSTS = _words("asp.net vb.net ado.net")
RESPELLED_ENDINGS = {
    **dict.fromkeys(["c0m", "corn", "c0rn", "컴", "콤", "康姆"], "com"),
    **dict.fromkeys(["n3t", "넷"], "net"),
    **dict.fromkeys(["v1p", "vlp"], "vip"),
    **{"0rg": "org", "t0p": "top", "씨오": "co", "케이알": "kr", "오알지": "org"},
}
# On these hosts the path names the account or page, and so belongs to the value.
MESSENGER_HOSTS = _words("t.me telegram.me wa.me line.me lin.ee open.kakao.com pf.kakao.com")
SHARED_HOSTS = MESSENGER_HOSTS | _words(
    "bit.ly t.co t.cn url.cn dwz.cn goo.gl tinyurl.com is.gd cutt.ly rb.gy han.gl me2.do vo.la naver.me linktr.ee "
    "discord.gg chat.whatsapp.com u.wechat.com weixin.qq.com qm.qq.com youtu.be youtube.com instagram.com "
    "facebook.com x.com twitter.com tiktok.com v.douyin.com onlyfans.com blog.naver.com cafe.naver.com"
)
_PATH = re.compile(r"(?::\d{2,5})?(?:(?:/\n?|\?(?=\w+=))[a-z0-9_~%&=+#?@!./:-]{0,200})?")
_INVITATION = re.compile(r"(?:\b(?:visit|go ?to|join|site|link|url)|网址|官网|访问|登录|上|주소|접속)[ :\n]{0,3}$")
_SENTENCE_GOES_ON = re.compile(r"['’]|[ ,]{1,2}[a-z]")
DOT_COM_ERA = re.compile(r"\s?(?:bubble|boom|era|crash|bust|compan|버블|기업)")


class Label(NamedTuple):
    text: str
    start: int
    end: int
    dot: str  # As written before the label.

    @property
    def ending(self) -> str:
        return RESPELLED_ENDINGS.get(self.text, self.text)

    @property
    def after_pause(self) -> bool:
        """Whether its dot could as well be the punctuation of a sentence."""
        return self.dot != "." and self.dot.strip() in ".。·・•,丶、ㆍ"


def path_at(text: str, start: int) -> str:
    match = _PATH.match(text, start)
    return match[0].rstrip(".?!:\n") if match else ""


def judge_host(folded: Folded, labels: list[Label], is_announced: bool) -> Certainty:
    """Whether the labels are a host. It is announced by a scheme, "www" or an @."""
    name, last = labels[-2:]
    ending = last.ending
    host = ".".join(label.ending for label in labels)
    has_path = len(path_at(folded.text, last.end)) > len("/x")
    if ending.isdigit():
        is_ip_address = len(labels) == 4 and all(label.text.isdigit() and len(label.text) <= 3 for label in labels)
        return Certainty.YES if is_ip_address and (is_announced or has_path) else Certainty.NO
    suffix = _suffixes().publicsuffix(host)
    if not suffix or suffix == host or host in _NOT_HOSTS or host == f"www.{ending}":
        return Certainty.NO
    written = folded.written(last.start, last.end)
    starts_sentence = written.istitle() and is_word(ending) and ending not in SURE_ENDINGS - _SURE_WORDS
    follows_host = any(label.ending in SURE_ENDINGS for label in labels[1:-1])
    if follows_host and "." not in suffix:
        # "example.com.Now" ends at com, but example.com.evil.so does not.
        is_word_after_host = name.ending in SURE_ENDINGS and (starts_sentence or ending in COMMON_WORDS)
        return Certainty.NO if is_word_after_host else Certainty.YES
    if is_announced or (host in SHARED_HOSTS and has_path):
        return Certainty.YES
    if len(name.text) == 1 and written.istitle():
        return Certainty.NO
    # A numbered item or a time of day: 2.vip, 8点live.
    if name.text.isdigit() and len(name.text) <= (1 if ending == "com" else 2):
        return Certainty.NO
    if last.dot == ".":
        return _judge_plain(folded, labels, starts_sentence, has_path or "." in suffix)
    is_invented = is_invented_label(name.text)
    if last.after_pause:
        is_unlike_a_word = (ending in ("com", "xyz") and last.dot != ", ") or last.dot == " . "
        if is_unlike_a_word or "." in suffix or (is_invented and not starts_sentence):
            return Certainty.YES if is_invented else Certainty.LIKELY
        return Certainty.NO
    if name.text in COMMON_WORDS or (not is_invented and DOT_COM_ERA.match(folded.text, last.end)):
        return Certainty.NO
    is_known = ending in SURE_ENDINGS or (ending in WORD_ENDINGS and not (name.text.isdigit() or is_word(name.text)))
    return Certainty.YES if is_known or "." in suffix or has_path or is_invented else Certainty.NO


def _judge_plain(folded: Folded, labels: list[Label], starts_sentence: bool, has_link_shape: bool) -> Certainty:
    """For a host with an ordinary dot before its ending."""
    name, last = labels[-2:]
    ending, is_invented = last.ending, is_invented_label(name.text)
    if ending in SURE_ENDINGS:
        is_lost_space = is_word(name.text) and (
            starts_sentence or (ending in _SURE_WORDS and name.text in COMMON_WORDS)
        )
        return Certainty.NO if is_lost_space and not has_link_shape else Certainty.YES
    if name.text.isdigit() and (ending not in WORD_ENDINGS or starts_sentence):
        return Certainty.NO
    if has_link_shape:
        return Certainty.YES
    goes_on = _SENTENCE_GOES_ON.match(folded.text, last.end)
    if is_invented:
        if ending in WORD_ENDINGS:
            return Certainty.LIKELY if starts_sentence else Certainty.YES
        is_other = ending in _FILE_ENDINGS or (is_word(ending) and (starts_sentence or goes_on))
        return Certainty.NO if is_other else Certainty.LIKELY
    if starts_sentence or name.text in COMMON_WORDS or len(name.text) < MIN_PLAIN_NAME:
        return Certainty.NO
    if ending not in WORD_ENDINGS and ending not in _COUNTRY_ENDINGS:
        return Certainty.NO
    if _INVITATION.search(folded.text, max(0, labels[0].start - LABEL_REACH), labels[0].start):
        return Certainty.YES
    if ending in COMMON_WORDS or ending in _SENTENCE_ENDINGS:
        stands_alone = last.end - labels[0].start == len(folded.text.strip())
        return Certainty.LIKELY if stands_alone and len(labels) == 2 else Certainty.NO
    if is_word(name.text):
        is_slogan = len(labels) > 2 and is_word(labels[-3].text)  # eat.sleep.game
        return Certainty.NO if goes_on or is_slogan else Certainty.LIKELY
    return Certainty.LIKELY if goes_on else Certainty.YES


def is_invented_label(label: str) -> bool:
    """Whether a label looks made for a domain, as example88 does, and is no word, amount or ordinal."""
    return bool(re.search(r"[a-z]{2}[-_]?\d\d|[a-z]{3}[-_]?\d|\d{2}[-_]?[a-z]{3}|[a-z]\d{3}", label))


@cache
def _suffixes() -> PublicSuffixList:
    return PublicSuffixList(accept_unknown=False, only_icann=True)
