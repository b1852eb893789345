import random
from contextlib import suppress

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from captions.matching.lists import ListError, ParsedList
from moderation.models import AuditEntry, KeywordList, Severity, State, Term
from moderation.services.terms import keywords
from tests.helpers import making
from tests.helpers.forms import OpenForm, submit
from tests.helpers.workbooks import xlsx

NEW_LIST = {"name": "Scams", "category": "scam", "severity": 3, "active": "on"}


def texts(keyword_list):
    return list(keyword_list.terms.order_by("pk").values_list("text", flat=True))


def test_a_list_is_made_from_pasted_terms_and_a_file_and_says_who_made_it(admin):
    file = SimpleUploadedFile("list.txt", "加微信\r\n网络赌博\r\n六合彩\r\nCASINO\r\n".encode("gbk"))
    admin.post(reverse("new_list"), NEW_LIST | {"text": "casino\n\nfree money", "file": file})
    keyword_list = KeywordList.objects.get(edited_by=admin.user)
    assert texts(keyword_list) == ["casino", "free money", "加微信", "网络赌博", "六合彩"]
    assert [entry.action for entry in AuditEntry.objects.all()] == ["added_terms", "created_list"]


@pytest.mark.parametrize("data", [b"", b" \n\n", b"PK\x03\x04 not a workbook", making.DEMO.read_bytes()], ids=len)
def test_a_bad_file_changes_nothing(admin, data):
    page = admin.post(reverse("new_list"), NEW_LIST | {"text": "casino", "file": SimpleUploadedFile("a.xlsx", data)})
    assert page.context["terms_form"].errors
    assert not KeywordList.objects.exists()


def test_the_preview_counts_and_saves_nothing(admin):
    keyword_list = making.keyword_list("casino")
    context = admin.post(reverse("preview_terms"), {"list": keyword_list.pk, "text": "bet\nBET\nCasino\nspam"}).context
    assert ([t.text for t in context["terms"]], context["present"], context["parsed"].repeats) == (
        ["bet", "spam"],
        1,
        1,
    )
    assert texts(keyword_list) == ["casino"]


def test_an_unsaved_term_shows_what_it_would_flag(admin):
    for line in ("a c4sino", "a casino", "occasional", "hello"):
        making.video(line)
    page = admin.post(reverse("impact"), {"text": "casino"}).text
    assert "Would flag 2 of the 4 videos" in page
    assert "a <mark>c4sino</mark>" in page
    assert "Would flag 1 of" in admin.post(reverse("impact"), {"text": "casino", "exact": "on"}).text


def test_would_flag_leaves_out_terms_that_the_list_has(admin):
    keyword_list = making.keyword_list("casino")
    for line in ("a casino", "a lottery"):
        making.video(line)
    page = OpenForm(admin, keyword_list.get_absolute_url(), "list")
    page.address = reverse("impact")
    assert "Would flag 1 of the 2" in page.send(text="Casino\nlottery").text
    assert page.send(text="casino").text == ""


def test_would_flag_takes_an_edited_term_whole(admin):
    keyword_list = making.keyword_list("spam")
    for line in ("buy now", "pay later", "buy now pay later"):
        making.video(line)
    page = OpenForm(admin, reverse("edit_term", args=[keyword_list.uid, keyword_list.terms.get().pk]))
    page.address = reverse("impact")
    assert "Would flag 1 of the 3" in page.send(text="buy now, pay later").text


def test_would_flag_tries_only_the_newest_captions(admin, monkeypatch):
    monkeypatch.setattr("moderation.web.admin.trials.NEWEST_CAPTIONS", 2)
    for line in ("old casino", "new casino", "hello"):
        making.video(line)
    assert "Would flag 1 of the 2 videos" in admin.post(reverse("impact"), {"text": "casino"}).text


def test_the_preview_shows_each_skipped_row_and_why(admin):
    page = admin.post(reverse("preview_terms"), {"text": "Keywords\n# <ours>\nbet\nBET"}).text
    for shown in ("<s>Keywords</s>", "It is a heading.", "<s># &lt;ours&gt;</s>", "It is a comment.", "It repeats"):
        assert shown in page


def test_the_importers_messages_go_through_the_catalogue(admin, monkeypatch):
    monkeypatch.setattr("django.utils.translation._trans.gettext", lambda message: f"({message})")
    assert "(It is a heading.)" in admin.post(reverse("preview_terms"), {"text": "Keywords\nbet"}).text
    assert "(The JSON is broken at line 1," in admin.post(reverse("preview_terms"), {"text": '["bet"'}).text


@pytest.mark.parametrize(
    ("data", "asked", "answer", "terms"),
    [
        (xlsx([["keyword", "variant"], ["bet", "b3t"]]), "Which columns", {"columns": ["A", "B"]}, ["bet", "b3t"]),
        ("crème\nnaïve".encode("cp1252"), "encoding cannot be told", {"encoding": "cp1252"}, ["crème", "naïve"]),
        ("term\n高薪、日结".encode(), "split into several terms?", {"split": "no"}, ["高薪、日结"]),
    ],
    ids=["columns", "encoding", "split"],
)
def test_an_ambiguous_file_is_saved_only_with_an_answer(admin, data, asked, answer, terms):
    assert asked in admin.post(reverse("new_list"), NEW_LIST | {"file": SimpleUploadedFile("a.csv", data)}).text
    assert not KeywordList.objects.exists()
    admin.post(reverse("new_list"), NEW_LIST | answer | {"file": SimpleUploadedFile("a.csv", data)})
    assert texts(KeywordList.objects.get()) == terms


def test_a_page_that_lost_its_file_makes_no_empty_list(admin):
    making.keyword_list("spam")
    page = admin.post(reverse("new_list"), NEW_LIST | {"file": SimpleUploadedFile("a.txt", b"casino")})
    again = OpenForm(admin, reverse("new_list"), "name", page)
    assert "Choose the file a.txt again." in again.send(name="Other").text
    assert KeywordList.objects.count() == 1
    again.send(name="Other", file=SimpleUploadedFile("a.txt", b"casino"))
    assert texts(KeywordList.objects.get(name="Other")) == ["casino"]


def test_the_sentence_box_explains_hits_and_allowed_phrases(admin):
    making.keyword_list("casino")
    keywords.allow(admin.user, ["casino royale"])
    page = admin.get(reverse("try"), {"sentence": "casino royale in a c4sino"})
    assert [(item.spans[0][0], item.allowed) for item in page.context["hits"]] == [(19, False), (0, True)]
    assert "Digits or symbols for letters" in page.text


def test_terms_are_changed_by_tick_or_by_search_and_only_in_their_list(admin):
    keyword_list = making.keyword_list("bet one", "BET two", "100%", "spam")
    other = making.keyword_list("bet three", name="Other")
    ticked = [keyword_list.terms.get(text="spam").pk, other.terms.get().pk]
    OpenForm(admin, keyword_list.get_absolute_url(), "newest").send(change="exact", row=ticked)
    assert [term.text for term in Term.objects.filter(exact=True)] == ["spam"]
    for query in ("bet", "%25"):
        OpenForm(admin, f"{keyword_list.get_absolute_url()}?q={query}", "newest").send(change="delete", everything="on")
    assert (texts(keyword_list), texts(other)) == (["spam"], ["bet three"])


def test_editing_a_term_reaches_the_past_and_refuses_a_repeat(admin, work):
    keyword_list = making.keyword_list("casnio", "spam")
    video = making.video("casino")
    address = reverse("edit_term", args=[keyword_list.uid, keyword_list.terms.get(text="casnio").pk])
    assert "already has this term" in admin.post(address, {"text": "SPAM"}).text
    assert "visible character" in admin.post(address, {"text": "\u200b"}).text
    submit(admin, address, text="casino")
    work()
    assert making.fresh(video).state == State.REVIEW


def test_stale_settings_do_not_switch_a_list_back_on(admin):
    keyword_list = making.keyword_list("casino")
    left_open = OpenForm(admin, reverse("edit_list", args=[keyword_list.uid]))
    OpenForm(admin, reverse("lists")).send(active="false")
    assert "Nothing was saved" in left_open.send(name="Renamed").text
    assert KeywordList.objects.filter(name="Scams", active=False).exists()


def test_a_stale_switch_is_refused_and_a_repeated_one_is_not(admin):
    keyword_list = making.keyword_list("casino")
    left_open = OpenForm(admin, reverse("lists"))
    submit(admin, reverse("edit_list", args=[keyword_list.uid]), severity=Severity.HIGH)
    assert "Nothing was saved" in left_open.send(active="false").text
    assert making.fresh(keyword_list).active
    fresh = OpenForm(admin, reverse("lists"))
    assert not any("Nothing was saved" in fresh.send(active="false").text for _ in range(2))
    assert KeywordList.objects.filter(severity=Severity.HIGH, active=False).exists()


def test_a_stale_term_does_not_undo_its_exact_mark(admin):
    keyword_list = making.keyword_list("casino")
    address = reverse("edit_term", args=[keyword_list.uid, keyword_list.terms.get().pk])
    left_open = OpenForm(admin, address)
    submit(admin, address, exact=True)
    assert "Nothing was saved" in left_open.send(text="casinos").text
    assert list(Term.objects.values_list("text", "exact")) == [("casino", True)]


def test_stale_bulk_changes_spare_terms_that_the_page_did_not_show(admin):
    keyword_list = making.keyword_list("casino", "spam")
    casino, spam = keyword_list.terms.order_by("pk")
    left_open = OpenForm(admin, keyword_list.get_absolute_url(), "newest")
    deletion = OpenForm(admin, keyword_list.get_absolute_url(), reverse("delete_list", args=[keyword_list.uid]))
    keywords.add_terms(None, keyword_list, ["lottery"])
    assert "“lottery” was added or changed" in left_open.send(change="delete", everything="on").text
    keywords.edit_term(admin.user, casino, "poker", True)
    for change in ("delete", "loose"):
        assert "“poker” was added or changed" in left_open.send(change=change, row=[casino.pk, spam.pk]).text
    assert "The list was not deleted" in deletion.send().text
    assert texts(keyword_list) == ["poker", "spam", "lottery"]
    assert "Terms deleted: 1." in left_open.send(change="delete", row=[spam.pk]).text
    OpenForm(admin, keyword_list.get_absolute_url(), deletion.address).send()
    assert not KeywordList.objects.exists()


def copy_through_export(admin, keyword_list, format, language):
    address = reverse("export_terms", args=[keyword_list.uid, format])
    data = admin.get(address, headers={"Accept-Language": language}).getvalue()
    admin.post(reverse("new_list"), NEW_LIST | {"name": "Copy", "file": SimpleUploadedFile(f"a.{format}", data)})
    return KeywordList.objects.get(name="Copy")


def marked(keyword_list):
    return set(keyword_list.terms.values_list("text", "exact"))


AWKWARD = ["高薪、日结", "one, two", 'say "hi"', "a+b", "+86 123", "＠seller", "'=x", "1. bet", "# tag", "007"]


@pytest.mark.parametrize("format", ["json", "csv"])
@pytest.mark.parametrize("language", [code for code, _name in settings.LANGUAGES])
@pytest.mark.parametrize(
    ("loose", "exact"),
    [(AWKWARD, ["Term", "关键词", "yes"]), ([], AWKWARD), (["keyword", *AWKWARD], []), ([], [])],
    ids=["mixed", "exact", "loose", "empty"],
)
def test_an_export_imports_as_the_same_list(admin, format, language, loose, exact):
    keyword_list = making.keyword_list(*loose)
    keywords.add_terms(None, keyword_list, exact, exact=True)
    assert marked(copy_through_export(admin, keyword_list, format, language)) == marked(keyword_list)


@pytest.mark.parametrize("format", ["json", "csv"])
def test_an_export_of_random_terms_imports_as_the_same_list(admin, format):
    generator = random.Random(1)
    keyword_list = making.keyword_list()
    for exact in (False, True):
        drawn = [
            "".join(generator.choices("ab 赌바1,;|、，\"'=+-@＝#.[{\\\ufffd", k=generator.randint(1, 6)))
            for _ in range(500)
        ]
        terms = ParsedList()
        for text in drawn:
            with suppress(ListError):
                terms.add("", text)
        keywords.add_terms(None, keyword_list, terms.terms, exact)
    assert marked(copy_through_export(admin, keyword_list, format, "en")) == marked(keyword_list)
