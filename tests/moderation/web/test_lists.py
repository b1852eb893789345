import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from moderation.models import AuditEntry, KeywordList, Severity, State, Term
from moderation.services import keywords
from tests.helpers import making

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
    context = admin.post(reverse("preview_terms"), {"list": "Scams", "text": "bet\nBET\nCasino\nspam"}).context
    assert (context["terms"], context["present"], context["parsed"].repeats) == (["bet", "spam"], 1, 1)
    assert texts(keyword_list) == ["casino"]


def test_an_unsaved_term_shows_what_it_would_flag(admin):
    for line in ("a c4sino", "a casino", "occasional", "hello"):
        making.video(line)
    page = admin.post(reverse("impact"), {"text": "casino"}).text
    assert "Would flag 2 of the 4 videos" in page
    assert "a <mark>c4sino</mark>" in page
    assert "Would flag 1 of" in admin.post(reverse("impact"), {"text": "casino", "exact": "on"}).text


def test_the_sentence_box_explains_hits_and_allowed_phrases(admin):
    making.keyword_list("casino")
    keywords.allow(admin.user, ["casino royale"])
    page = admin.get(reverse("try"), {"sentence": "casino royale in a c4sino"})
    assert [(item.hit.start, item.allowed) for item in page.context["hits"]] == [(19, False), (0, True)]
    assert "Digits or symbols for letters" in page.text


def test_terms_are_changed_by_tick_or_by_search_and_only_in_their_list(admin):
    keyword_list = making.keyword_list("bet one", "BET two", "100%", "spam")
    other = making.keyword_list("bet three", name="Other")
    address = reverse("change_terms", args=[keyword_list.uid])
    admin.post(address, {"change": "exact", "row": [keyword_list.terms.get(text="spam").pk, other.terms.get().pk]})
    assert [term.text for term in Term.objects.filter(exact=True)] == ["spam"]
    for query in ("bet", "%25"):
        admin.post(f"{address}?q={query}", {"change": "delete", "everything": "on"})
    assert (texts(keyword_list), texts(other)) == (["spam"], ["bet three"])


def test_editing_a_term_reaches_the_past_and_refuses_a_repeat(admin, work):
    keyword_list = making.keyword_list("casnio", "spam")
    video = making.video("casino")
    address = reverse("edit_term", args=[keyword_list.uid, keyword_list.terms.get(text="casnio").pk])
    assert "already has this term" in admin.post(address, {"text": "SPAM"}).text
    assert "is required" in admin.post(address, {"text": "\u200b"}).text
    admin.post(address, {"text": "casino"})
    work()
    assert making.fresh(video).state == State.REVIEW


@pytest.mark.parametrize("format", ["json", "csv"])
@pytest.mark.parametrize("language", ["en", "zh-hans", "ko"])
def test_an_export_imports_as_the_same_terms(admin, format, language):
    terms = ["加微信", "one, two", 'say "hi"', "a+b", "+86 123", "@seller"]
    address = reverse("export_terms", args=[making.keyword_list(*terms).uid, format])
    data = admin.get(address, headers={"Accept-Language": language}).getvalue()
    admin.post(reverse("new_list"), NEW_LIST | {"name": "Copy", "file": SimpleUploadedFile(f"a.{format}", data)})
    assert sorted(texts(KeywordList.objects.get(name="Copy"))) == sorted(terms)


def test_the_command_imports_adds_to_a_namesake_and_has_a_dry_run(site, tmp_path, capsys):
    file = tmp_path / "scams.txt"
    file.write_text("casino\n加微信\ncasino\n")
    call_command("import_list", file, "--dry-run")
    assert capsys.readouterr().out == "casino\n加微信\n"
    assert not KeywordList.objects.exists()

    call_command("import_list", file, "--severity", "high")
    file.write_text("casino\nspam\n")
    call_command("import_list", file)
    assert texts(KeywordList.objects.get(name="scams", active=True, severity=Severity.HIGH)) == [
        "casino",
        "加微信",
        "spam",
    ]
    file.write_text("\n")
    with pytest.raises(CommandError, match="holds no term"):
        call_command("import_list", file)
    with pytest.raises(CommandError, match=r"missing\.txt: No such file"):
        call_command("import_list", tmp_path / "missing.txt")
