import os
import subprocess
import sys
from contextlib import nullcontext
from datetime import timedelta
from io import StringIO

import pytest
from axes.models import AccessAttempt
from django.core.files.uploadedfile import SimpleUploadedFile, TemporaryUploadedFile
from django.core.management import call_command
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from moderation.access.problems import Problem
from moderation.access.receiving import bodies
from moderation.models import Action, AuditEntry, User
from tests.helpers import making

PASSWORD = "a long passphrase"


@pytest.fixture
def person(site, settings):
    settings.PROXIES = 1
    for name in ("ann", "bob"):
        user = User(username=name)
        user.set_password(PASSWORD)
        user.save()
    return User.objects.get(username="ann")


def attempt(name="ann", password=PASSWORD, source="203.0.113.1"):
    form = {"username": name, "password": password}
    return Client().post(reverse("login"), form, headers={"X-Forwarded-For": source}).status_code


def lock_out():
    # What stands before the proxy's own entry is the client's to make up.
    assert [attempt(password="guess", source=f"10.0.0.{n}, 203.0.113.1") for n in range(5)] == [200] * 4 + [429]
    assert attempt() == 429


def test_guessing_locks_one_name_at_one_address_for_a_while(person, caplog):
    lock_out()
    assert (attempt("bob"), attempt(source="203.0.113.2"), attempt()) == (302, 302, 429)
    assert "guess" not in caplog.text + str(AccessAttempt.objects.values())
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=15))
    assert attempt() == 302


def test_an_admin_or_the_command_lifts_a_lockout(person, admin):
    lock_out()
    assert "Lift the lockout" in admin.get(reverse("people")).text
    admin.post(reverse("unlock", args=[person.uid]))
    assert attempt() == 302
    lock_out()
    call_command("unlock", "ann", stdout=StringIO())
    assert attempt() == 302


def test_changepassword_is_audited_and_lifts_a_lockout(person, monkeypatch):
    lock_out()
    monkeypatch.setattr("getpass.getpass", lambda prompt: "another passphrase")
    call_command("changepassword", "ann", stdout=StringIO())
    assert attempt(password="another passphrase") == 302
    assert AuditEntry.objects.get(action=Action.SET_PASSWORD).subject == "ann"


@pytest.mark.parametrize(("name", "status"), [("a\0b", 400), ("n" * 5000, 200), ("㍿" * 140, 200)])
def test_no_name_breaks_the_login(person, name, status):
    assert attempt(name, source="nonsense") == status


@pytest.mark.parametrize(
    "address", ["/login/", "/language/", "/setup/x/", "/batches/", "/api/v1/videos", "/api/v1/openapi.json", "/metrics"]
)
def test_a_stranger_cannot_make_us_store_a_file(site, address, monkeypatch):
    made = []
    monkeypatch.setattr(TemporaryUploadedFile, "__init__", lambda *arguments: made.append(arguments))
    client = Client(enforce_csrf_checks=True)
    client.get("/login/")  # With its cookie, the CSRF check goes on to read the form.
    assert client.post(address, {"file": SimpleUploadedFile("a.mp4", b"x" * 1000)}).status_code in (302, 400, 401)
    assert not made


def test_an_upload_is_never_served_as_html(admin):
    data = making.DEMO.read_bytes() + b"\0\0\0\x21free<script>alert(1)</script>"
    video = making.upload(admin, "page.html", data).video
    for name in ("play", "original", "poster"):
        for headers in ({}, {"Range": "bytes=-25"}):
            answer = admin.get(reverse(name, args=[video.uid]), headers=headers | {"Accept": "text/html"})
            assert answer["Content-Type"] in ("video/mp4", "application/octet-stream", "image/jpeg")
            assert answer["X-Content-Type-Options"] == "nosniff"
            answer.getvalue()


@pytest.mark.parametrize("address", ["/queue/", "/nothing", "/api/v1/docs"])
def test_the_policy_allows_no_inline_or_foreign_code(admin, address):
    policy = admin.get(address)["Content-Security-Policy"]
    assert policy.startswith("default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-anc")
    assert "unsafe" not in policy


def test_hsts_binds_no_subdomain_and_asks_for_no_preload():
    script = "from django.test import Client; print(Client().get('/static/site.css', secure=True, "
    script += "headers={'Host': 'watch.example.com'})['Strict-Transport-Security'])"
    command = [sys.executable, "-m", "moderation", "shell", "--no-imports", "--command", script]
    env = os.environ | {"CAPTIONWATCH_URL": "https://watch.example.com"}
    assert subprocess.check_output(command, env=env, text=True) == "max-age=31536000\n"


def test_the_public_address_alone_makes_the_deployment_check_clean():
    def check(address):
        command = [sys.executable, "-m", "moderation", "check", "--deploy", "--fail-level", "WARNING"]
        env = os.environ | {"CAPTIONWATCH_URL": address, "DJANGO_ALLOW_ASYNC_UNSAFE": ""}
        return subprocess.run(command, env=env, capture_output=True, text=True)

    assert check("https://watch.example.com").stdout == "System check identified no issues (2 silenced).\n"
    assert "must be an address" in check("watch.example.com").stderr


def test_a_script_is_told_why_it_was_refused(uploader):
    script = Client(enforce_csrf_checks=True, headers={"X-Requested-With": "XMLHttpRequest"})

    def refusal(address, **headers):
        answer = script.post(address, headers=headers)
        assert answer["Content-Type"].startswith("text/plain")
        return answer.status_code, answer["X-Error"]

    assert refusal("/batches/") == (401, "signed_out")
    script.force_login(uploader.user)
    assert refusal("/demo/") == (403, "forbidden")
    assert refusal("/batches/") == (403, "stale_token")
    fresh = {"X-CSRFToken": script.post("/batches/")["X-CSRF-Token"]}
    assert refusal("/batches/", Origin="https://elsewhere.example", **fresh) == (403, "forbidden")
    assert script.post("/batches/", headers=fresh).status_code == 200


def test_a_person_gets_pages_for_those_refusals(uploader):
    browser = Client(enforce_csrf_checks=True, headers={"X-Requested-With": "com.example.webview"})
    assert browser.get("/uploads/").url == "/login/?next=/uploads/"
    browser.force_login(uploader.user)
    assert "<h1>Not allowed</h1>" in browser.get("/queue/").text
    answer = browser.post("/batches/")
    assert (answer.status_code, "The form was too old" in answer.text) == (403, True)


@pytest.mark.parametrize("kind", ["application/json", "application/x-www-form-urlencoded", "text/plain"])
@pytest.mark.parametrize(
    ("body", "refused"),
    [
        (r'{"a": [{"b": "\u0000"}]}', True),
        (r'{"\u0000": 1}', True),
        (r'"\ud83d"', True),
        (r'"\\u0000 \ud83d\ude00"', False),
    ],
)
def test_no_nul_or_half_character_gets_in_as_json(rf, kind, body, refused):
    with pytest.raises(Problem, match="NUL") if refused else nullcontext():
        bodies.receive(rf.generic("PATCH", "/", body, kind), 0)
