"""Patterns, QR codes and the starter lists, as the site uses them."""

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from captions.matching import PATTERNS
from moderation.models import AllowedPhrase, KeywordList, Severity, State, Term
from moderation.services.terms import keywords, starter
from moderation.web.display import PATTERN_NAMES
from tests.helpers import making

NEW_LIST = {"name": "New", "category": "spam", "severity": 2, "active": "on"}


def test_the_editor_offers_every_pattern_by_name(admin):
    assert tuple(PATTERN_NAMES) == PATTERNS
    assert "Phone number" in admin.get(reverse("new_list")).text
    page = admin.post(reverse("new_list"), NEW_LIST | {"patterns": ["{phone}", "{qr}"]}, follow=True)
    assert set(Term.objects.values_list("text", flat=True)) == {"{phone}", "{qr}"}
    assert "[QR code]" in page.text


def test_a_regular_expression_is_refused(admin):
    assert "regular expression" in admin.post(reverse("new_list"), NEW_LIST | {"text": r"1\d{10}"}).text
    assert not KeywordList.objects.exists()


def test_a_number_leads_to_every_video_that_shows_it_and_can_be_listed(admin):
    making.keyword_list("{phone}", severity=Severity.LOW)
    spaced, in_words = making.video("电话 138 0013 8000"), making.video("电话一三八零零一三八零零零", name="words.mp4")
    making.video("电话 139 0013 9000", name="other.mp4")
    assert "value=13800138000" in admin.get(spaced.get_absolute_url()).text
    for spelling in ("13800138000", "+86 138-0013-8000"):
        page = admin.get(reverse("queue"), {"state": "all", "value": spelling})
        assert set(page.context["page"].rows) == {spaced, in_words}

    known = making.keyword_list(name="Known", severity=Severity.HIGH)
    admin.post(reverse("add_term"), {"text": "13800138000", "keyword_list": known.uid})
    making.rematch()
    assert making.fresh(in_words).severity == Severity.HIGH


def test_a_qr_code_is_matched_searched_and_never_a_link(moderator):
    video = making.video(making.caption("https://example.vip/join", code=True))
    making.keyword_list("{qr}")
    making.rematch()
    assert video.detections.values_list("term", "value").get() == ("{qr}", "https://example.vip/join")
    for page in (moderator.get(video.get_absolute_url()), moderator.get(reverse("search"), {"q": "example.vip"})):
        assert video.name in page.text
        assert 'href="https://example.vip' not in page.text


def test_one_place_is_one_detection_and_keeps_its_verdict_whichever_spelling_is_listed(admin):
    first = making.keyword_list("赌场")
    cleared, waiting = making.video("欢迎来到赌场"), making.video("欢迎来到赌场")
    making.decide(admin, cleared, "cleared")
    second = making.keyword_list("賭場", name="Grave", severity=Severity.HIGH)
    making.rematch()
    assert (making.fresh(cleared).state, waiting.detections.get().term) == (State.CLEARED, "賭場")
    keywords.delete_list(admin.user, second)
    making.rematch()
    assert (making.fresh(waiting).state, waiting.detections.get().term) == (State.REVIEW, "赌场")
    assert (first.terms.get().hits, cleared.detections.get().withdrawn) == (2, False)


def test_two_numbers_that_follow_each_other_are_no_run(site):
    making.keyword_list("{phone}")
    video = making.video(*(making.caption(f"电话 1380013800{n}", start=2 * n) for n in range(4)))
    assert video.detections.count() == 4


def test_the_starter_lists_are_added_once_and_are_then_the_admins_own(admin):
    making.keyword_list("jackpot", name="Gambling")
    assert reverse("starter_lists") in admin.get(reverse("lists")).text
    admin.post(reverse("starter_lists"))
    assert (KeywordList.objects.count(), AllowedPhrase.objects.exists()) == (1 + len(starter.SETTINGS), True)
    assert making.video("加V：example_888").state == State.REVIEW

    KeywordList.objects.filter(starter="drugs").update(name="Ours", active=False)
    terms = Term.objects.count()
    admin.post(reverse("starter_lists"))
    assert (Term.objects.count(), KeywordList.objects.get(starter="drugs").active) == (terms, False)
    assert reverse("starter_lists") not in admin.get(reverse("lists")).text


def test_an_import_names_everyday_words_and_can_leave_them_out(admin, tmp_path, capsys):
    content = "客服\n六合彩\n충전".encode()
    assert "everyday words" in admin.post(reverse("preview_terms"), {"file": SimpleUploadedFile("a.txt", content)}).text
    admin.post(reverse("new_list"), NEW_LIST | {"file": SimpleUploadedFile("a.txt", content), "without_everyday": "on"})
    assert Term.objects.get().text == "六合彩"

    (tmp_path / "a.txt").write_bytes(content)
    call_command("import_list", tmp_path / "a.txt", "--dry-run", "--without-everyday")
    printed = capsys.readouterr()
    assert (printed.out, "客服, 충전" in printed.err) == ("六合彩\n", True)
