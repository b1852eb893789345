import csv
import io
import json
import random
from contextlib import suppress

import pytest
import wordfreq
from hypothesis import given, settings
from hypothesis import strategies as st

from captions.matching.lists import Answers, ListError, identity, read_list

seeded = settings(derandomize=True, deadline=None, max_examples=200, database=None)
WORDS = st.sampled_from(["escort", "fake id", "赌博", "地下钱庄", "바카라", "불법 도박", "a+b", "x.net", "c++", "🖕"])
HEADINGS = st.sampled_from(["keyword", "Term", "关键词", "금칙어", "note", "id", "Chinese", "Banned words"])
ANSWERS = st.builds(
    Answers,
    header=st.sampled_from(["", "yes", "no"]),
    title=st.sampled_from(["yes", "no"]),
    split=st.sampled_from(["yes", "no"]),
    columns=st.just(["all"]),
)


def as_csv(rows, **dialect):
    csv.writer(file := io.StringIO(), **dialect).writerows(rows)
    return file.getvalue()


@seeded
@given(
    terms=st.lists(WORDS, min_size=1, unique=True),
    heading=st.sampled_from(["keyword", " KEYWORDS ", "關鍵詞", "금칙어 (필수)"]),
    order=st.permutations(range(3)),
    title=st.sampled_from([[], [["Spring review"]], [["Spring review", "", ""], ["Exported", "2027"], []]]),
    blank=st.sampled_from([[], [[]], [["", "", ""]]]),
    delimiter=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    name=st.sampled_from(["a.csv", "A.TXT"]),
)
def test_a_table_gives_the_same_terms_however_it_is_saved(
    terms, heading, order, title, blank, delimiter, quoting, newline, encoding, name
):
    rows = list(title)
    for row in [["No.", heading, "Note"], *([n, term, "a, b; c"] for n, term in enumerate(terms, 1))]:
        rows += [[row[index] for index in order], *blank]
    text = as_csv(rows, delimiter=delimiter, quoting=quoting, lineterminator=newline)
    assert read_list(text.encode(encoding), name).terms == terms


@seeded
@given(
    st.lists(st.lists(WORDS | HEADINGS | st.just(""), max_size=3), max_size=6),
    st.sampled_from(["a.csv", "a.txt"]),
    ANSWERS,
)
def test_no_row_is_dropped_unseen(rows, name, answers):
    parsed = read_list(as_csv(rows).encode("utf-8-sig"), name, answers)
    keys, places = set(map(identity, parsed.terms)), {item.place for item in parsed.skipped}
    for number, row in enumerate(rows, 1):
        for column, cell in zip("ABC", row, strict=False):
            assert not cell or identity(cell) in keys or {str(number), column} & places


@seeded
@given(
    st.binary() | st.text().map(str.encode) | st.text('a1,;\t\r\n"[]{}: #').map(str.encode),
    st.sampled_from([b"", b"term,id\n", b"sep=", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\xff\xfe", b"\xef\xbb\xbf"]),
    st.sampled_from(["a.txt", "a.csv", "a.json"]),
    st.builds(Answers) | ANSWERS,
)
def test_any_bytes_give_clean_terms_or_a_message(data, start, name, answers):
    try:
        terms = read_list(start + data, name, answers).terms
    except ListError as error:
        terms = [str(error)]
    assert all(term.strip() and term.encode() for term in terms)
    assert len(set(map(identity, terms))) == len(terms)


@seeded
@given(
    st.lists(
        st.recursive(
            WORDS | st.none(),
            lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["words", "a", "b"]), inner),
            max_leaves=8,
        ),
        max_size=3,
    )
)
def test_every_string_of_any_json_can_be_taken(document):
    def strings(value):
        if isinstance(value, list | dict):
            return {text for item in (value.values() if isinstance(value, dict) else value) for text in strings(item)}
        return {value} - {None}

    parsed = read_list(json.dumps(document).encode(), "a.json", Answers(columns=["all"]))
    assert set(parsed.terms) == strings(document)


@pytest.mark.parametrize(("language", "encoding"), [("ko", "cp949"), ("zh", "gbk"), ("ja", "cp932")])
def test_a_list_of_a_few_terms_is_read_right_or_refused(language, encoding):
    words = [w for w in wordfreq.top_n_list(language, 5000) if len(w.encode(encoding, "ignore")) == 2 * len(w) > 2]
    rng, read = random.Random(7), 0
    for _ in range(60):
        terms = rng.sample(words, rng.randint(2, 6))
        with suppress(ListError):
            parsed = read_list("\r\n".join(terms).encode(encoding), "list.txt")
            assert "\r\n".join(terms).encode(encoding).decode(parsed.encoding).split() == terms
            read += 1
    assert read > 20
