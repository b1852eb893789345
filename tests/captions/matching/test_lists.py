import csv
import io
import json
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from captions.matching.lists import MAX_BYTES, MAX_TERMS, ListError, identity, parse_text, read_list, workbook

CHINESE = ["地下钱庄", "办假证", "私家侦探", "高利贷", "在线博彩"]
KOREAN = ["불법 도박", "작업대출", "바카라", "몸캠 피싱", "소액결제 현금화"]
ENGLISH = ["sports betting", "fake id", "café crème", "escort", "lucky-spin.net"]
ANY_LANGUAGE = pytest.mark.parametrize("terms", [CHINESE, KOREAN, ENGLISH], ids=["zh", "ko", "en"])
seeded = settings(derandomize=True, deadline=None, max_examples=300, database=None)


def xlsx(*sheets, hidden=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet()
        sheet.sheet_state = "hidden" if number in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def archive(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, content in members.items():
            zipped.writestr(name, content)
    return file.getvalue()


@pytest.mark.parametrize(
    ("terms", "encoding"),
    [
        *[(CHINESE + KOREAN, encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32")],
        (CHINESE, "gbk"),
        (["地下錢莊", "辦假證", "私家偵探", "高利貸", "線上博彩"], "big5"),
        (KOREAN, "cp949"),
        (ENGLISH, "cp1252"),
        (ENGLISH, "utf-16-le"),
    ],
)
def test_the_encoding_makes_no_difference(terms, encoding):
    assert read_list("\r\n".join(terms).encode(encoding), "list.txt").terms == terms


@pytest.mark.parametrize("term", ["먹튀", "토토"])
def test_a_list_too_short_to_show_its_encoding_is_refused(term):
    with pytest.raises(ListError, match="too short to tell"):
        read_list(term.encode("cp949"), "list.txt")


def test_a_few_korean_terms_among_many_english_ones_keep_their_encoding():
    text = "".join(f"site{n}.example.com\n" for n in range(20_000)) + "\n".join(KOREAN)
    assert read_list(text.encode("cp949"), "list.txt").terms[-5:] == KOREAN


@ANY_LANGUAGE
@pytest.mark.parametrize("name", ["list.txt", "LIST.CSV", "list"])
@pytest.mark.parametrize(
    "separator", ["\n", "\r", "\r\n\r\n", ",", ", ", "，", "、", ";", "；", "|", "\t", ",\n", ";;\n"]
)
def test_the_separator_makes_no_difference(terms, separator, name):
    assert read_list((separator.join(terms) + separator).encode(), name).terms == terms


@ANY_LANGUAGE
@pytest.mark.parametrize(
    ("top", "row"),
    [
        ("Keyword\n", "{term}"),
        ("敏感詞\n\n", '"{term}"'),
        ("금칙어 목록 2026\n", "{term}"),
        ("Banned words\nkeyword\n", "{term}"),
        ("# From the legal team\n", "{term}"),
        ("", "{n}. {term}"),
        ("", "{n}、{term}"),
        ("", "- {term}"),
        ("", "{n},{term}"),
        ("", "{term}\t{n}"),
        ("", "{term},spam,2026-01-0{n}"),
        ("Spring review\n\n", "{n};{term};spam"),
        ("id,Key Word,note\n", "{n},{term},seen {n} times"),
        ("Spring review,,\nBy the night shift,,\n,,\nNo.,TERM ,Note\n", '{n}, "{term}","a, b"\n,,'),
        ("序号，违禁词（必填），备注\n", "{n}，{term}，"),
        ("번호\t분류\t키워드\n", "{n}\t광고 {n}\t{term}"),
        ("id|text|category\n", "{n}|{term}|kind {n}"),
        ("id,Suchbegriff,note\n", "{n},{term},seen {n} times"),
        ("sep=;\nterm;note\n", "{term};a,b,c"),
    ],
)
@pytest.mark.parametrize("name", ["list.txt", "list.csv"])
def test_titles_headers_numbers_and_notes_are_not_terms(terms, top, row, name):
    text = top + "\n".join(row.format(n=n, term=term) for n, term in enumerate(terms, 1))
    assert read_list(text.encode(), name).terms == terms


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("escort\nkeyword\nlottery", ["escort", "keyword", "lottery"]),
        ("敏感词,赌博,色情", ["敏感词", "赌博", "色情"]),
        ("blacklist removal\nescort", ["blacklist removal", "escort"]),
        ("a1\nb2\nc3\nno win, no fee", ["a1", "b2", "c3", "no win, no fee"]),
        ("term\na1\nb2\nc3\nno win, no fee", ["a1", "b2", "c3", "no win, no fee"]),
        ("关键词\n赌博，色情，毒品", ["赌博", "色情", "毒品"]),
        ("赌博,色情,毒品\n枪支,假币\n代孕", ["赌博", "色情", "毒品", "枪支", "假币", "代孕"]),
        ("分类,关键词\n违法,赌博、毒品\n低俗,色情", ["赌博", "毒品", "色情"]),
        ("赌博 色情 毒品", ["赌博", "色情", "毒品"]),
        ("win $1,000 now", ["win $1,000 now"]),
        ("'escort', 'don't pay', \"a, b\"", ["escort", "don't pay", "a, b"]),
        ("18.\n69\n🖕\n$$$\n#tag\nc++\na+b\n[ad]", ["18.", "69", "🖕", "$$$", "#tag", "c++", "a+b", "[ad]"]),
        ('term\n"two\nlines"\nescort', ["two lines", "escort"]),
        ("```text\nescort\n```\n", ["escort"]),
        ("\u200b fake \u00a0 id\0\u3000\n\u1107\u1161", ["fake id", "바"]),
        ("id,term,note", []),
        (" \n", []),
    ],
)
def test_pasted_text_gives_what_was_meant(text, terms):
    assert parse_text(text).terms == terms


def test_repeats_and_skipped_rows_are_counted():
    assert parse_text("term,note\nEscort,\n,empty\n\nｅｓｃｏｒｔ ,\n賭場,\n赌场,") == (
        ["Escort", "賭場", "赌场"],
        1,
        3,
    )


@pytest.mark.parametrize(
    "value",
    [
        ["escort", "", None, 69, "赌博"],
        {"version": 3, "words": ["escort", "69", "赌博"], "authors": ["a"]},
        {"vice": ["escort", 69], "gambling": {"zh": ["赌博"]}},
        {"data": [{"id": 1, "Keyword": "escort"}, {"id": 2, "Keyword": "69", "tags": ["x"]}, {"Keyword": "赌博"}]},
        [["term", "level"], ["escort", 1], [69, 2], ["赌博", 3]],
    ],
)
@pytest.mark.parametrize("name", ["list.json", "list.txt"])
def test_json_in_its_usual_shapes(value, name):
    assert read_list(json.dumps(value).encode("utf-8-sig"), name).terms == ["escort", "69", "赌博"]


@pytest.mark.parametrize(
    "data",
    [
        xlsx([["escort"], [], [69], ["赌博"]]),
        xlsx([["escort", 69, "赌博"]]),
        xlsx(
            [
                [],
                [None, "Review"],
                [],
                [None, "No", "Term"],
                [None, 1, "escort"],
                [None, 2, 69],
                [None, 3],
                [None, 4, "赌博"],
            ]
        ),
        xlsx([["Read me first"]], [["keyword"], ["escort"], [69]], [["关键词", "备注"], ["赌博", "新"]]),
        xlsx([["escort"], [69]], [["old"]], [["赌博"]], hidden=[1]),
        xlsx([["English keyword", "中文关键词"], ["escort", None], [69, "赌博"]]),
    ],
    ids=["column", "row", "title", "cover sheet", "hidden sheet", "two columns"],
)
def test_workbooks_in_their_usual_shapes(data):
    assert read_list(data, "list.xlsx").terms == ["escort", "69", "赌博"]


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b"escort,vice\nlottery,gambling\n", "a.csv", "which column"),
        (b"id,category\n1,vice\n", "a.csv", "no column is headed"),
        (b'term,note\n"escort,x\nlottery,y\n', "a.csv", "row 2 is never closed"),
        (b'["escort",\n"lottery"', "a.json", "line 2"),
        (b'[{"a": "escort", "b": "vice"}]', "a.json", "which field"),
        (b"[" * 100_000, "a.json", "nested too deeply"),
        (b"word " * 100, "a.txt", "longer than 200"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "a.txt", "not text"),
        (xlsx([["escort"]])[:900], "a.xlsx", "damaged"),
        (archive({"word/document.xml": "escort"}), "a.docx", "not an xlsx"),
        (xlsx([{"A": "escort"}, *[[]] * 2000, {"XFD": "x"}]), "a.xlsx", "spans more than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, name, cause):
    with pytest.raises(ListError, match=cause):
        read_list(data, name)


@pytest.mark.parametrize(
    ("unit", "count", "cause"),
    [
        (b"a", MAX_BYTES + 1, "50 MB"),
        (b"a\n", MAX_TERMS + 100, "1,000,000 terms"),
        (b"a,", MAX_TERMS + 100, "1,000,000 terms"),
        (b"\n\n\n\n\n\n\n\na", MAX_TERMS // 2, "3,000,000 lines"),
    ],
)
def test_a_list_past_the_limits_is_refused(unit, count, cause):
    with pytest.raises(ListError, match=cause):
        read_list(unit * count, "list.txt")


def test_a_zip_bomb_is_refused_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED", 1 << 20)
    with pytest.raises(ListError, match="unpacks to more than 1 MB"):
        read_list(archive({"xl/workbook.xml": " " * (2 << 20)}), "list.xlsx")


@seeded
@given(st.lists(st.text("ab 赌바1,;|、\"'=+-@＝#.[{", min_size=1, max_size=8), min_size=1))
def test_an_export_imports_to_the_same_terms(texts):
    terms = list(
        {identity(text): " ".join(text.split()) for text in texts if text.strip() and text.lstrip()[0] != "'"}.values()
    )
    writer = csv.writer(file := io.StringIO(), quoting=csv.QUOTE_ALL)
    writer.writerow(["term", "exact", "hits"])
    writer.writerows([f"'{term}" if term[0] in "=+-@＝" else term, "no", 0] for term in terms)
    assert read_list(file.getvalue().encode("utf-8-sig"), "export.csv").terms == terms


@seeded
@given(
    st.binary() | st.text().map(str.encode) | st.text('a1,;\t\r\n"[]{}: #').map(str.encode),
    st.sampled_from([b"", b"term,id\n", b"sep=", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\xff\xfe", b"\xef\xbb\xbf"]),
    st.sampled_from(["a.txt", "a.csv", "a.json"]),
)
def test_any_bytes_give_clean_terms_or_a_message(data, start, name):
    try:
        terms = read_list(start + data, name).terms
    except ListError as error:
        terms = [str(error)]
    assert all(term.strip() and term.encode() for term in terms)
    assert len(set(map(identity, terms))) == len(terms)
