import io
import json
import zipfile
from datetime import date

import pytest

from captions.matching.lists import MAX_BYTES, Answers, ListError, parse_text, read_list, workbook
from tests.helpers.workbooks import xlsx

CHINESE = ["地下钱庄", "办假证", "私家侦探", "高利贷", "在线博彩"]
KOREAN = ["불법 도박", "작업대출", "바카라", "몸캠 피싱", "소액결제 현금화"]
ENGLISH = ["sports betting", "fake id", "café crème", "escort", "lucky-spin.net"]
ANY_LANGUAGE = pytest.mark.parametrize("terms", [CHINESE, KOREAN, ENGLISH], ids=["zh", "ko", "en"])


def question(data, name):
    """The option that a file asks for, and its choices."""
    answers = Answers()
    with pytest.raises(ListError) as refusal:
        read_list(data, name, answers)
    return refusal.value.option, list(answers.asked[refusal.value.option].choices)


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
        (["オンラインカジノ", "出会い系", "闇金"], "shift_jis"),
        (["オンラインカジノ", "出会い系", "闇金"], "euc_jp"),
        ([*KOREAN, "100€"], "cp949"),
        ([f"bet{n}" for n in range(100)] + CHINESE, "gbk"),
        ([f"bet{n}" for n in range(100)] + KOREAN, "cp949"),
        (ENGLISH, "utf-16-le"),
    ],
)
def test_the_encoding_makes_no_difference(terms, encoding):
    assert read_list("\r\n".join(terms).encode(encoding), "list.txt").terms == terms


@pytest.mark.parametrize(
    ("terms", "encoding"),
    [(["먹튀"], "cp949"), (["賭博", "詐欺"], "shift_jis"), (ENGLISH, "cp1252"), (["казино", "ставки"], "cp1251")],
)
def test_an_encoding_that_cannot_be_told_is_asked_for(terms, encoding):
    data = "\n".join(terms).encode(encoding)
    with pytest.raises(ListError, match="encoding cannot be told"):
        read_list(data, "list.txt")
    assert read_list(data, "list.txt", Answers(encoding=encoding)).terms == terms


@pytest.mark.parametrize(
    ("terms", "encoding"),
    [
        *[
            (terms, "gbk")
            for terms in (["毛片"], ["枪支", "A片"], ["AV女"], ["陣營"], ["穹顶"], [*ENGLISH[:2], "谢谢"])
        ],
        *[(terms, "big5") for terms in (["穩贏"], ["靚女", "翻譯"])],
        *[(terms, "cp949") for terms in (["치킨"], ["화", "척척"])],
    ],
)
def test_a_short_list_that_is_also_valid_utf8_is_asked_about(terms, encoding):
    data = "\r\n".join(terms).encode(encoding)
    assert data.decode().splitlines() != terms
    with pytest.raises(ListError, match="encoding cannot be told"):
        read_list(data, "list.txt")
    assert read_list(data, "list.txt", Answers(encoding=encoding)).terms == terms


@pytest.mark.parametrize(
    "term", ["赌博", "枪", "屄", "加V", "薇vx", "A片", "토토", "ㅅㅂ", "café", "£100", "don’t", "🖕", "казино", "kurwą"]
)
def test_a_short_list_in_utf8_is_not_asked_about(term):
    assert read_list(term.encode(), "list.txt").terms == [term]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gbk"])
@pytest.mark.parametrize(
    "coloured",
    ["\x1b[31m{}\x1b[0m", "\x1b[01;31m\x1b[K{}\x1b[m\x1b[K", "{}\x1b(B\x1b[m", "\x1b]8;;file:a\x1b\\{}\x1b]8;;\x07"],
)
def test_terminal_codes_are_no_part_of_a_term(coloured, encoding):
    terms = ["escort", *CHINESE]
    lines = [coloured.format(term) for term in terms]
    assert read_list("\n".join(lines).encode(encoding), "list.txt").terms == terms
    assert parse_text("\n".join(lines)).terms == terms
    assert read_list(json.dumps(lines).encode(), "list.json").terms == terms


@pytest.mark.parametrize(("terms", "encoding"), [(CHINESE, "gbk"), (KOREAN, "cp949"), (CHINESE, "utf-8")])
@pytest.mark.parametrize("line", [1, 3, 5])
@pytest.mark.parametrize("damage", [lambda data: data[:-1], lambda data: data + b"\x80"], ids=["half", "euro"])
def test_one_bad_byte_never_garbles_a_list(terms, encoding, line, damage):
    lines = [term.encode(encoding) for term in terms]
    lines[line - 1] = damage(lines[line - 1])
    with pytest.raises(ListError, match="damaged"):
        read_list(b"\r\n".join(lines), "list.txt")
    with pytest.raises(ListError, match=f"Line {line} is damaged"):
        read_list(b"\r\n".join(lines), "list.txt", Answers(encoding=encoding))


@pytest.mark.parametrize("name", ["klingon", "hex", "a\0"])
def test_an_unknown_encoding_is_named(name):
    with pytest.raises(ListError, match="not a known text encoding"):
        read_list(b"escort", "list.txt", Answers(encoding=name))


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
        ("id,Key Word,note\n", "{n},{term},seen {n} times"),
        ("Spring review,,\nBy the night shift,,\n,,\nNo.,TERM ,Note\n", '{n}, "{term}","a, b"\n,,'),
        ("序号，违禁词（必填），备注\n", "{n}，{term}，"),
        ("번호\t분류\t키워드\n", "{n}\t광고 {n}\t{term}"),
        ("id|text|category\n", "{n}|{term}|kind {n}"),
        ("id,Suchbegriff,note\n", "{n},{term},seen {n} times"),
        (",keyword\n", "{n},{term}"),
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
        ("a1\nb2\nc3\n\nChinese keywords\n赌博\n色情", ["a1", "b2", "c3", "赌博", "色情"]),
        ("a1\n\nChinese keywords\n赌博\n\n한국어 금칙어:\n토토", ["a1", "赌博", "토토"]),
        ("a1\nb2\nc3\n\nKeywords\nd4", ["a1", "b2", "c3", "d4"]),
        ("征信黑名单\n赌博", ["征信黑名单", "赌博"]),
        ("casino, Chinese, date", ["casino", "Chinese", "date"]),
        ("bet, poker\nescort, date, name", ["bet", "poker", "escort", "date", "name"]),
        ("term,hits\ntotal,1\nbet,2\nTotal,3", ["total", "bet"]),
        ("敏感词", ["敏感词"]),
        ("win 1,000\nwin 2,000", ["win 1,000", "win 2,000"]),
        ("关键词\n赌博，色情，毒品", ["赌博", "色情", "毒品"]),
        ("赌博,色情,毒品\n枪支,假币\n代孕", ["赌博", "色情", "毒品", "枪支", "假币", "代孕"]),
        ("赌博 色情 毒品", ["赌博", "色情", "毒品"]),
        ("win $1,000 now", ["win $1,000 now"]),
        ("'escort', 'don't pay', \"a, b\"", ["escort", "don't pay", "a, b"]),
        ("18.\n69\n🖕\n$$$\n#tag\nc++\na+b\n[ad]", ["18.", "69", "🖕", "$$$", "#tag", "c++", "a+b", "[ad]"]),
        ("```text\nescort\n```\n", ["escort"]),
        ("\u200b fake \u00a0 id\0\u3000\n\u1107\u1161", ["fake id", "바"]),
        ("id,term,note", []),
        (" \n", []),
    ],
)
def test_pasted_text_gives_what_was_meant(text, terms):
    assert parse_text(text).terms == terms


@pytest.mark.parametrize("others", ["", "a1\nb2\nc3\nd4\ne5\n", "a1, b2\nc3, d4\n", "Keyword\na1\n"])
def test_a_comma_separates_whatever_the_other_lines_hold(others):
    assert parse_text(others + "poker, roulette").terms[-2:] == ["poker", "roulette"]
    assert parse_text(others + '"buy now, pay later"').terms[-1] == "buy now, pay later"


def test_each_skipped_row_and_column_has_its_place_and_reason():
    parsed = parse_text("Spring review\nterm,note\nEscort,\n,empty\n\nｅｓｃｏｒｔ ,\n賭場,\nterm,note\n赌场,")
    assert (parsed.terms, parsed.repeats) == (["Escort", "賭場", "赌场"], 1)
    assert parsed.skipped == [
        ("1", "Spring review", "It is a title."),
        ("2", "term | note", "It is a heading."),
        ("8", "term | note", "It is a heading."),
        ("6", "ｅｓｃｏｒｔ", "It repeats an earlier term."),
        ("B", "note: empty", "This column is not read as terms."),
        ("4", "empty", "The row has no term."),
    ]
    assert parse_text("# ours\n1. escort").skipped == [
        ("1", "# ours", "It is a comment."),
        ("2", "1.", "It is a number or bullet before a term."),
    ]
    assert read_list(xlsx([["a"]], [["b"]], hidden=[2]), "a.xlsx").skipped == [("S2", "", "The sheet is hidden.")]


@pytest.mark.parametrize(
    ("data", "name", "choices", "picked", "terms"),
    [
        (b"escort,vice\nlottery,gambling\n", "a.csv", ["A", "B"], ["a"], ["escort", "lottery"]),
        (b"escort,5\nlottery,3\n", "a.txt", ["A", "B"], ["A"], ["escort", "lottery"]),
        (b"Spring\n\n1;escort;x\n2;lottery;x\n", "a.txt", ["A", "B", "C"], ["B"], ["escort", "lottery"]),
        (b"keyword,variant,note\nescort,esc0rt,x\n", "a.csv", ["A", "B", "C"], ["all"], ["escort", "esc0rt"]),
        (b"term\nescort\nbuy now, pay later\n", "a.csv", ["A", "B"], ["A", "B"], ["escort", "buy now", "pay later"]),
        (b"id,category\n1,vice\n", "a.csv", ["A", "B"], ["B"], ["vice"]),
        (b'[{"a": "escort", "b": "vice"}]', "a.json", ["a", "b"], ["a"], ["escort"]),
        (b'{"words": ["escort"], "more": ["bet"]}', "a.json", ["words", "more"], ["all"], ["escort", "bet"]),
        (xlsx([["keyword"], ["escort"]], [["bet"]]), "a.xlsx", ["S1!A", "S2!A"], ["all"], ["escort", "bet"]),
        (xlsx([["Read me"]], [["keyword"], ["escort"]]), "a.xlsx", ["S1!A", "S2!A"], ["S2!A"], ["escort"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_ambiguous_columns_are_asked_for(data, name, choices, picked, terms):
    assert question(data, name) == ("columns", choices)
    assert read_list(data, name, Answers(columns=picked)).terms == terms
    with pytest.raises(ListError, match="no column Z"):
        read_list(data, name, Answers(columns=["Z"]))


@pytest.mark.parametrize(
    ("text", "name", "option", "if_yes", "if_no"),
    [
        ("Spring\n\nkeyword\nescort", "a.txt", "title", ["escort"], ["Spring", "escort"]),
        ("Spring\nkeyword\nescort", "a.csv", "title", ["escort"], ["Spring", "escort"]),
        ("a1\nb2\nc3\nd4\n\nterm,note\ne5,x", "a.txt", "title", ["e5"], ["a1", "b2", "c3", "d4", "e5"]),
        ("分类,关键词\n违法,赌博、毒品", "a.csv", "split", ["赌博", "毒品"], ["赌博、毒品"]),
        ('term\n"two\nlines"\nescort', "a.csv", "split", ["two", "lines", "escort"], ["two lines", "escort"]),
    ],
)
def test_other_ambiguous_layouts_are_asked_about(text, name, option, if_yes, if_no):
    assert question(text.encode(), name) == (option, ["yes", "no"])
    assert read_list(text.encode(), name, Answers(**{option: "yes"})).terms == if_yes
    assert read_list(text.encode(), name, Answers(**{option: "no"})).terms == if_no


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_the_person_can_say_whether_the_first_row_is_a_header(name):
    assert read_list(b"Suchbegriff\nescort", name, Answers(header="yes")).terms == ["escort"]
    assert read_list(b"bad words\nescort", name, Answers(header="no")).terms == ["bad words", "escort"]
    assert read_list(b"Wort\tNotiz\nescort\tx", name, Answers(header="yes", columns=["A"])).terms == ["escort"]


@pytest.mark.parametrize(
    "cell",
    [(1, "0%"), (500, '"$"#,##0'), (date(2027, 6, 4), 'm"月"d"日"'), (7, "000"), (6.1, "0.00"), 6.2e17, "#NAME?"],
    ids=str,
)
def test_a_cell_that_excel_shows_as_other_text_is_refused_by_name(cell):
    with pytest.raises(ListError, match="Cell B4 of the sheet “S1”"):
        read_list(xlsx([[], [None, "term"], [None, "escort"], [None, cell]]), "a.xlsx")
    assert read_list(xlsx([["term", "note"], ["escort", cell]]), "a.xlsx").terms == ["escort"]


def test_plain_numbers_in_a_workbook_are_read_as_shown():
    data = xlsx([[13800138000], [6.4], [("007", "@")], [(18, "0")], [True]])
    assert read_list(data, "a.xlsx").terms == ["13800138000", "6.4", "007", "18", "TRUE"]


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
        xlsx([["Keyword", "Chinese", "Korean"], ["escort", 69, "赌博"]]),
        xlsx([["keyword"], ["escort"], [69]], [["关键词", "备注"], ["赌博", "新"]]),
        xlsx([["escort"], [69]], [["old"]], [["赌博"]], hidden=[2]),
        xlsx([["English keyword", "中文关键词"], ["escort", None], [69, "赌博"]]),
    ],
    ids=["column", "row", "title", "languages", "two sheets", "hidden sheet", "two columns"],
)
def test_workbooks_in_their_usual_shapes(data):
    assert read_list(data, "list.xlsx").terms == ["escort", "69", "赌博"]


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b"term,exact\nescort,maybe\n", "a.csv", "Row 2 has “maybe”"),
        ("escort\n\ufffd\ufffd博".encode(), "a.txt", "Row 2 has a damaged character"),
        (b'term,note\n"escort,x\nlottery,y\n', "a.csv", "row 2 is never closed"),
        (b'["escort",\n"lottery"', "a.json", "line 2"),
        (b"[" * 100_000, "a.json", "nested too deeply"),
        (b"word " * 100, "a.txt", "longer than 200"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "a.txt", "not text"),
        (xlsx([["escort"]])[:900], "a.xlsx", "damaged"),
        (archive({"word/document.xml": "escort"}), "a.docx", "not an xlsx"),
        (xlsx([["escort"], *[[]] * 2000, {16_384: "x"}]), "a.xlsx", "spans more than"),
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
        (b"a\n", 1100, "1,000 terms"),
        (b"a,", 1100, "1,000 terms"),
        (b"\n\n\n\n\n\n\n\na", 500_000, "3,000,000 lines"),
    ],
)
def test_a_list_past_the_limits_is_refused(unit, count, cause, monkeypatch):
    monkeypatch.setattr("captions.matching.lists.terms.MAX_TERMS", 1000)
    with pytest.raises(ListError, match=cause):
        read_list(unit * count, "list.txt")


def test_a_zip_bomb_is_refused_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(workbook, "MAX_UNPACKED", 1 << 20)
    with pytest.raises(ListError, match="unpacks to more than 1 MB"):
        read_list(archive({"xl/workbook.xml": " " * (2 << 20)}), "list.xlsx")
