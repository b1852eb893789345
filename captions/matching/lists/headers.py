"""Recognises the titles and column headings that people put above their terms."""

import re
from enum import Enum, auto

from captions.matching.lists.terms import MAX_TERM_LENGTH, identity
from captions.matching.spelling.folding import SURFACE

_FORBIDDEN = "(?:banned|forbidden|block(?:ed)?|bad|sensitive|prohibited|filter(?:ed)?|allow(?:ed)?|search)"
_WORDS = (
    rf"(?:{_FORBIDDEN}?(?:(?:key|stop)?word|term|phrase)s?"
    "|(?:关键|敏感|违禁|屏蔽|过滤|禁用|违规|禁)[词字][语汇]?|词[语条汇组]?|短语"
    "|(?:금지|차단)?(?:키워드|단어|용어)|금칙어|금지어|차단어|검색어|비속어)"
)
LANGUAGE = re.compile("english|chinese|korean|中文|英文|韩文|英语|韩语|한국어|영어|중국어")
TERMS = re.compile(rf"(?:{LANGUAGE.pattern})?{_WORDS}(?:名称|内容)?")
TITLE = re.compile(
    rf"(?:listof{_WORDS}.*|.*{_WORDS}(?:list|列?表|库|清单|名单|大全|목록|리스트|모음|사전)"
    rf"|.*{_FORBIDDEN}(?:key)?(?:words|terms)|(?:block|black|allow|white)list|黑名单)[\dv年月日版년월일]*"
)
# With the headings of the site's own export, in each of its languages.
EXACT = re.compile("exact|exactspellingonly|仅精确匹配|정확히일치할때만")
_OTHER = re.compile(
    "id|no|nr|index|number|category|type|severity|level|weight|notes?|comments?|remarks?|description|reason|source"
    "|lang(?:uage)?|date|(?:added|created|updated)(?:by|at|on)?|status|tags?|authors?|owner|version|hits|overturned"
    "|序号|编号|分类|类别|类型|等级|级别|备注|说明|日期|来源|状态|命中|被推翻"
    "|번호|순번|연번|분류|유형|구분|카테고리|등급|비고|설명|메모|날짜|출처|상태|탐지|번복"
)
# These show that a row is a header, but not whether their column holds terms.
_VAGUE = re.compile("text|name|value|content|pattern|entry|domains?|urls?|内容|名称|域名|网址|내용|이름|도메인")
_TOTAL = re.compile("(?:grand)?total|sum|合计|总计|합계|총계")
_NOISE = re.compile(r"\(.*\)|[\W_]")


class ColumnRole(Enum):
    TERMS = auto()  # The heading says that the column holds terms.
    OTHER = auto()  # The column holds something else, such as notes or row numbers.
    ALONE = auto()  # No heading says so, but no other column of its table could hold the terms.
    UNKNOWN = auto()


def bare(cell: str) -> str:
    """A heading in small letters and simplified characters, without spaces, punctuation and remarks in brackets."""
    return _NOISE.sub("", identity(cell[:MAX_TERM_LENGTH]).translate(SURFACE))


def role_of(heading: str) -> ColumnRole:
    name = bare(heading)
    if TERMS.fullmatch(name) or LANGUAGE.fullmatch(name):
        return ColumnRole.TERMS
    return ColumnRole.OTHER if _OTHER.fullmatch(name) or EXACT.fullmatch(name) else ColumnRole.UNKNOWN


def is_header(row: list[str], is_first: bool) -> bool:
    """Whether a row is a header of several columns. In the first such row, one heading that names terms is enough."""
    cells = [cell for cell in row if cell.strip()]
    known = sum(role_of(cell) is not ColumnRole.UNKNOWN or bool(_VAGUE.fullmatch(bare(cell))) for cell in cells)
    if any(TERMS.fullmatch(bare(cell)) for cell in cells):
        return known > 1 or (is_first and len(cells) > 1)
    # Words such as "date" and "Chinese" can also be terms.
    if is_first:
        return known > 1 and 2 * known >= len(cells)
    return known == len(cells) > 2


def is_total(row: list[str]) -> bool:
    label, *sums = (bare(cell) for cell in row if cell.strip())
    return bool(_TOTAL.fullmatch(label) and sums) and all(map(str.isdecimal, sums))
