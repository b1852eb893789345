import pytest
from django.test import Client
from django.urls import reverse

from moderation import urls, webhooks
from moderation.access import tokens
from moderation.models import Batch, Decision, Role, Token, User
from moderation.web.views.accounts import setup_token
from tests.helpers import making

PUBLIC = {"health", "language", "setup", "login", "sso", "sso_callback", "logout", "api_reference"}
UPLOADERS = {
    *PUBLIC,
    *("home", "password", "status", "uploads"),
    *("start_batch", "batch", "add_file", "retry_batch", "cancel_batch", "export_batch"),
}
MODERATORS = {
    *UPLOADERS,
    *("queue", "export_queue", "next", "decide_many", "undo", "search", "export_search", "overview"),
    *("report", "export_report", "save_queue"),
    *("checks", "next_check", "check", "claim_check", "answer_check", "undo_check", "leave_check"),
    *("clip", "evidence", "subtitles", "read_again", "looks", "claim", "decide", "false_match"),
    *("picture", "moment_picture", "poster", "play", "original", "preview"),
}
PAGES = [pattern for pattern in urls.urlpatterns if hasattr(pattern, "name")]
EVERYTHING = {pattern.name for pattern in PAGES} - {"metrics"}  # No session opens that, but only a token.


def addresses(user):
    keyword_list = making.keyword_list("casino")
    video = making.video("casino", sender=user)
    tokens.issue(user, "platform", Role.ADMIN)
    endpoint = webhooks.add_endpoint(user, "http://127.0.0.1:1/")
    delivery = webhooks.send_test(endpoint)
    flag = Decision.objects.create(video=video, user=user, verdict="flagged", parts=video.detections.first().parts)
    owners = {"videos": video, "lists": keyword_list, "batches": Batch.objects.get(), "webhooks": endpoint}
    rows = {"lists": keyword_list.terms.first(), "tokens": Token.objects.get(), "webhooks": delivery}
    for pattern in sorted(PAGES, key=lambda pattern: pattern.name.startswith(("delete", "logout"))):
        section = str(pattern.pattern).split("/")[0]
        values = {
            "uid": owners.get(section, user).uid,
            "pk": flag.pk if pattern.name == "moment_picture" else rows.get(section, video.detections.first()).pk,
            "format": "json" if section == "lists" else "srt",
            "part": 0,
            "kind": "crop",
            "token": "x",
        }
        yield pattern.name, reverse(pattern.name, kwargs={name: values[name] for name in pattern.pattern.converters})


@pytest.mark.parametrize(
    ("role", "expected"),
    [(None, PUBLIC), (Role.UPLOADER, UPLOADERS), (Role.MODERATOR, MODERATORS), (Role.ADMIN, EVERYTHING)],
)
def test_every_address_admits_its_roles_and_no_other(sign_in, role, expected):
    client = sign_in("someone", role or Role.ADMIN)
    admitted = set()
    for name, address in list(addresses(client.user)):
        client.force_login(client.user) if role else client.logout()
        answers = [client.get(address), client.post(address)]
        assert all(a.status_code < 500 and a.status_code != 404 for a in answers) or name == "health", name
        refused = {a.status_code in (401, 403) or a.get("Location", "").startswith("/login/?next=") for a in answers}
        assert len(refused) == 1, name
        if refused == {False}:
            admitted.add(name)
    assert admitted == expected


def test_an_uploader_cannot_reach_the_batch_of_another(uploader):
    making.video("hello", name="secret.mp4")
    uid = Batch.objects.get().uid
    assert uploader.get(reverse("batch", args=[uid])).status_code == 404
    assert uploader.get(reverse("export_batch", args=[uid])).status_code == 404
    for name in ("add_file", "retry_batch", "cancel_batch"):
        assert uploader.post(reverse(name, args=[uid])).status_code == 404
    assert str(uid) not in uploader.get(reverse("uploads")).text


def test_an_uploader_sees_the_decision_but_no_keyword_list_or_note(uploader, moderator):
    making.keyword_list("casino", name="Gambling list")
    video = making.video("online casino", sender=uploader.user)
    batch = Batch.objects.get()
    assert "In review" in uploader.get(batch.get_absolute_url()).text
    making.decide(moderator, video, "violation", note="says casino")
    page = uploader.get(batch.get_absolute_url()).text
    export = uploader.get(reverse("export_batch", args=[batch.uid])).getvalue().decode()
    for text in (page, export):
        assert "Violation" in text
        assert "casino" not in text
        assert "Gambling list" not in text


def test_a_body_over_the_limit_is_refused_by_its_declared_size(uploader):
    address = uploader.post(reverse("start_batch")).json()["files"]
    answer = uploader.post(address, CONTENT_LENGTH=str(9 * 2**30))
    assert answer.status_code == 413
    assert "8.0" in answer.text


def test_the_setup_link_needs_its_token_and_works_once(site):
    form = {"username": "first", "password1": "a long passphrase", "password2": "a long passphrase"}
    assert Client().post(reverse("setup", args=["guess"]), form).status_code == 404
    Client().post(reverse("setup", args=[setup_token()]), form)
    Client().post(reverse("setup", args=[setup_token()]), form | {"username": "second"})
    assert [(user.username, user.role) for user in User.objects.all()] == [("first", Role.ADMIN)]


@pytest.mark.parametrize("value", ["a\0b", "9" * 30, "-1", "²", "長" * 3000], ids=range(5))
def test_no_value_of_any_parameter_is_a_server_error(admin, value):
    names = "q page before looked state term list batch since user action subject outcome sentence name text note"
    names += " video verdict row url username method languages retention_days next language"
    fields = dict.fromkeys(names.split(), value)
    for name, address in list(addresses(admin.user)):
        admin.force_login(admin.user)
        for answer in (admin.get(address, fields), admin.post(address, fields)):
            assert answer.status_code < 500 or name == "health", name
            answer.getvalue()


def test_a_cookie_with_a_nul_is_no_session(site):
    assert Client().get("/queue/", headers={"Cookie": r'captionwatch_session="12345678\000"'}).status_code == 302
