"""Recognises the titles and column headings that people put above their terms."""

import re

from captions.matching.folding import Kind, fold
from captions.matching.lists.terms import MAX_TERM_LENGTH, identity

_FORBIDDEN = "(?:banned|forbidden|block(?:ed)?|bad|sensitive|prohibited|filter(?:ed)?|allow(?:ed)?|search)"
_ENGLISH = rf"{_FORBIDDEN}?(?:(?:key|stop)?word|term|phrase)s?"
_CHINESE = "(?:关键|敏感|违禁|屏蔽|过滤|禁用|违规|禁)[词字][语汇]?|词[语条汇组]?|短语"
_KOREAN = "(?:금지|차단)?(?:키워드|단어|용어)|금칙어|금지어|차단어|검색어|비속어"
_TERMS = re.compile(
    rf"(?:english|chinese|korean|中文|英文|韩文|한국어|영어|중국어)?(?:{_ENGLISH}|{_CHINESE}|{_KOREAN})(?:名称|内容)?"
)
# These head the terms only where no column says so more clearly.
_CONTENT = re.compile("text|name|value|content|pattern|entry|domains?|urls?|内容|名称|域名|网址|내용|이름|도메인")
_OTHER = re.compile(
    "id|no|nr|index|number|category|type|severity|level|weight|notes?|comments?|remarks?|description|reason|source"
    "|lang(?:uage)?|date|added|status|序号|编号|分类|类别|类型|等级|级别|备注|说明|日期"
    "|번호|순번|연번|분류|유형|구분|카테고리|등급|비고|설명|메모|날짜"
)
_TITLE = re.compile(
    rf"^listof{_ENGLISH}|(?:(?:{_ENGLISH}|block|black|allow|white)list|{_FORBIDDEN}(?:key)?(?:words|terms)"
    rf"|(?:{_CHINESE})(?:列?表|库|清单|名单|大全)|黑名单|(?:{_KOREAN})(?:목록|리스트|모음|사전))[\dv年月日版년월일]*$"
)
_NOISE = re.compile(r"\(.*\)|[\W_]")


def _bare(cell: str) -> str:
    bare = _NOISE.sub("", identity(cell[:MAX_TERM_LENGTH]))
    return "".join(glyph.plain if glyph.kind is Kind.HAN else glyph.steps[0] for glyph in map(fold, bare))


def is_title(cell: str) -> bool:
    return bool(_TITLE.search(_bare(cell)))


def other_headings(row: list[str]) -> int:
    """How many cells of a row are headings of columns that hold no terms."""
    return sum(bool(_OTHER.fullmatch(_bare(cell))) for cell in row)


def term_columns(row: list[str]) -> list[int]:
    """The columns that hold terms, if this row is a header."""
    names = {column: _bare(cell) for column, cell in enumerate(row) if cell.strip()}
    if columns := [column for column, name in names.items() if _TERMS.fullmatch(name)]:
        return columns
    unknown = [column for column, name in names.items() if name and not _OTHER.fullmatch(name)]
    content = [column for column in unknown if _CONTENT.fullmatch(names[column])]
    if len(unknown) < len(names) and len(content or unknown) == 1 and (content or len(names) - len(unknown) > 1):
        return content or unknown
    return []
