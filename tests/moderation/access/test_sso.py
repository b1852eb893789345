import base64
import hashlib
import io
import json
import os
import socket
import time
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.contrib.sessions.models import Session
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.core.management import CommandError, call_command
from django.db import IntegrityError, transaction
from django.test import Client
from django.urls import reverse
from joserfc import jwt
from joserfc.jwk import RSAKey
from werkzeug import Request, Response

from moderation.access import sso
from moderation.models import AuditEntry, Role, User
from moderation.services import people
from moderation.settings.sso import read_provider
from moderation.web.admin.audit import actor, details
from moderation.web.views.accounts import setup_token
from tests.helpers.forms import OpenForm
from tests.helpers.provider import providing


@pytest.fixture(scope="module")
def running():
    with providing() as provider:
        yield provider


@pytest.fixture
def provider(running, admin, settings, monkeypatch):
    for name, value in running.variables.items():
        monkeypatch.setenv(name, value)
    settings.OIDC = read_provider()
    return running


@pytest.fixture
def enter(provider):
    """Signs in through the provider, and returns the browser with the site's last answer as `answer`."""

    def enter(groups, subject="1", browser=None, next_page="", **claims):
        provider.set_claims(subject, **{"preferred_username": "ann", "groups": groups} | claims)
        browser = browser or Client()
        browser.sent_to = begin(browser, next_page)
        browser.callback = provider.answer(browser.sent_to, sub=subject)
        browser.answer = browser.get(browser.callback)
        return browser

    return enter


@pytest.fixture
def rewrite(provider, monkeypatch):
    """Changes the JSON that the provider answers at a path."""

    def rewrite(path, change):
        application = provider.server.app

        @Request.application
        def rewritten(request):
            request.environ["wsgi.input"] = io.BytesIO(request.get_data())
            response = Response.from_app(application, request.environ)
            if request.path == path:
                response.data = json.dumps(change(response.json, request))
            return response

        monkeypatch.setattr(provider.server, "app", rewritten)

    return rewrite


@pytest.fixture(scope="module")
def key():
    return RSAKey.generate_key(2048)


@pytest.fixture
def issue(provider, rewrite, key):
    """Makes the provider issue ID tokens with other claims. None leaves a claim out."""

    def issue(publish_key=True, **changes):
        def sign(token, request):
            claims = json.loads(base64.urlsafe_b64decode(token["id_token"].split(".")[1] + "==")) | changes
            claims = {name: value for name, value in claims.items() if value is not None}
            return token | {"id_token": jwt.encode({"alg": "RS256"}, claims, key)}

        rewrite("/oauth2/token", sign)
        if publish_key:
            rewrite("/jwks", lambda keys, request: {"keys": [key.as_dict(private=False)]})

    return issue


def begin(browser, next_page=""):
    return browser.get(reverse("sso"), {"next": next_page}, headers={"Host": "localhost"})["Location"]


def query(address):
    return dict(parse_qsl(urlsplit(address).query))


def problem(browser):
    return query(browser.answer["Location"]).get("problem")


def signed_in(browser):
    return browser.get(reverse("uploads")).status_code == 200


def ann():
    return User.objects.get(subject="1")


def test_a_site_without_the_variables_shows_nothing_of_it(admin):
    assert read_provider() is None
    page = Client().get(reverse("login"), {"problem": "no_group"}).text
    assert reverse("sso") not in page
    assert "no group" not in page
    for name in ("sso", "sso_callback"):
        assert Client().get(reverse(name))["Location"] == reverse("login")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[(name, "") for name in ("ISSUER", "CLIENT_ID", "CLIENT_SECRET")],
        *[("ISSUER", value) for value in ("id.example", "http://id.example", "https://[", "https://id.example:x")],
        ("ISSUER", "https://id.example/.well-known/openid-configuration"),
        ("SCOPES", "openid,email"),
        ("ADMINS", "leads"),
    ],
)
def test_a_bad_setting_is_named(provider, monkeypatch, name, value):
    monkeypatch.setenv(f"CAPTIONWATCH_OIDC_{name}", value)
    with pytest.raises(ImproperlyConfigured, match=f"CAPTIONWATCH_OIDC_{name}"):
        read_provider()


def test_some_group_must_be_mapped(provider, monkeypatch):
    for name in [name for name in os.environ if name.startswith("CAPTIONWATCH_") and name.endswith("_GROUPS")]:
        monkeypatch.setenv(name, " , ")
    with pytest.raises(ImproperlyConfigured, match="CAPTIONWATCH_OIDC_ADMIN_GROUPS"):
        read_provider()


def test_the_highest_role_applies_at_each_sign_in_and_changes_are_logged(enter, admin):
    first = enter(["partners", "leads", "canteen"])
    assert first.get(reverse("people")).status_code == 200
    enter("夜班")
    enter(["day shift"])
    assert first.get(reverse("people")).status_code == 403
    assert [(actor(entry), details(entry)) for entry in AuditEntry.objects.all()] == [
        ("Automatic", "Role: Admin → Moderator · Groups at the sign-in provider: 夜班"),
        ("Automatic", "Role: Admin · Groups at the sign-in provider: leads, partners"),
    ]
    assert len(admin.get(reverse("audit"), {"user": "automatic"}).context["page"].rows) == 2
    assert not admin.get(reverse("audit"), {"user": "command-line"}).context["page"].rows


@pytest.mark.parametrize("groups", [[], None, ["Leads"], "leads and others", {"leads": 1}, [["leads"], 7]])
def test_someone_in_no_mapped_group_gets_a_message_and_no_account(enter, groups):
    browser = enter(groups)
    assert "You are in no group" in browser.get(browser.answer["Location"]).text
    assert not signed_in(browser)
    assert User.objects.count() == 1


def test_losing_the_groups_ends_all_sessions_for_good(enter):
    here, elsewhere = enter(["leads"]), enter(["leads"])
    assert problem(enter([], browser=here)) == "no_group"
    assert details(AuditEntry.objects.first()) == "In a group with access: yes → no"
    assert not signed_in(here)
    assert signed_in(enter(["partners"]))
    assert not signed_in(elsewhere)


def test_an_identity_is_its_issuer_and_subject_and_never_a_name(enter, admin):
    before = User.objects.values().get()
    enter(["partners"], preferred_username="admin", email="admin")
    enter(["partners"], subject="2", preferred_username="ADMIN")
    enter(["partners"], preferred_username="renamed")
    User.objects.filter(subject="2").update(issuer="https://former.example")
    enter(["partners"], subject="2", preferred_username="<b>\0 (API)" + "長" * 200)
    names = list(User.objects.order_by("pk").values_list("username", flat=True))
    assert names == ["admin", "admin (SSO)", "ADMIN 2 (SSO)", "_b_API_" + "長" * 113 + " (SSO)"]
    assert User.objects.values().get(pk=admin.user.pk) == before


def test_nothing_gives_such_a_user_a_password_or_another_role(enter, admin):
    browser = enter(["partners"])
    address = reverse("person", args=[ann().uid])
    passwords = {"new_password1": "a long passphrase", "new_password2": "a long passphrase"}
    assert "new_password1" not in admin.get(address).text
    assert reverse("password") not in browser.get(reverse("uploads")).text
    assert OpenForm(admin, address).send(**passwords).status_code == 200
    assert "Saved" in OpenForm(admin, address).send(role=Role.ADMIN).text
    assert "no password here" in browser.post(reverse("password"), passwords, follow=True).text
    for command in ("changepassword", "make_admin"):
        with pytest.raises(CommandError, match=r"sign-on|sign-in provider"):
            call_command(command, "ann (SSO)")
    with pytest.raises(ValidationError):
        people.change(None, ann(), Role.ADMIN, is_active=True)
    person = ann()
    person.set_password("a long passphrase")
    with pytest.raises(IntegrityError), transaction.atomic():
        person.save()
    assert (ann().role, ann().has_usable_password()) == (Role.UPLOADER, False)


def test_a_disabled_user_stays_out_whatever_the_provider_says(enter, admin):
    browser = enter(["leads"])
    OpenForm(admin, reverse("person", args=[ann().uid])).send(is_active=False)
    assert not signed_in(browser)
    enter([])
    assert problem(enter(["leads"], browser=browser)) == "disabled"
    assert not signed_in(browser)


def test_the_last_admin_with_a_password_remains(enter, admin, sign_in):
    browser, address = enter(["leads"]), reverse("person", args=[admin.user.uid])
    for change in ({"is_active": False}, {"role": Role.MODERATOR}):
        assert "last admin with a password" in OpenForm(browser, address).send(**change).text
    sign_in("spare", Role.ADMIN)
    assert "Saved" in OpenForm(browser, address).send(is_active=False).text


def test_the_setup_link_comes_first(provider):
    User.objects.all().delete()
    assert begin(Client()) == reverse("login")
    assert reverse("sso") not in Client().get(reverse("login")).text
    assert Client().get(reverse("setup", args=[setup_token()])).status_code == 200


@pytest.mark.parametrize(
    ("asked", "reached"),
    [("/search/?q=a&page=2", "/search/?q=a&page=2"), ("//other.example/", "/"), ("javascript:x", "/"), ("", "/")],
)
def test_next_stays_on_the_site(enter, asked, reached):
    assert enter(["leads"], next_page=asked).answer["Location"] == reached


def test_an_answer_works_once_and_only_in_the_browser_that_asked(provider, enter):
    browser = enter(["leads"])
    assert browser.get(browser.callback)["Location"] == "/"
    other = Client()
    begin(other)
    other.answer = other.get(provider.answer(begin(Client()), sub="1"))
    assert problem(other) == "expired"
    assert not signed_in(other)


def test_the_code_is_bound_by_pkce(enter, rewrite):
    forms = []
    rewrite("/oauth2/token", lambda token, request: forms.append(request.form) or token)
    asked = query(enter(["leads"]).sent_to)
    digest = hashlib.sha256(forms[0]["code_verifier"].encode()).digest()
    assert asked["code_challenge"] == base64.urlsafe_b64encode(digest).decode().rstrip("=")


@pytest.mark.parametrize(
    "fault",
    [
        {"iss": "https://other.example"},
        {"aud": "another client"},
        {"nonce": "another"},
        {"nonce": None},
        {"exp": int(time.time()) - 3600},
        {"sub": ""},
        {"sub": "a\0"},
        {"publish_key": False},
    ],
    ids=range(8),
)
def test_a_wrong_id_token_is_refused(enter, issue, fault):
    issue(**fault)
    assert problem(enter(["leads"])) == "invalid"
    assert User.objects.count() == 1


@pytest.mark.parametrize("path", ["/oauth2/token", "/jwks"])
@pytest.mark.parametrize("answer", [[], {}, {"access_token": "x", "userinfo": {"sub": "1", "groups": ["leads"]}}])
def test_a_malformed_answer_is_refused(enter, rewrite, path, answer):
    rewrite(path, lambda *_: answer)
    assert problem(enter(["leads"])) == "invalid"


def test_discovery_must_name_the_configured_issuer(provider, rewrite, caplog):
    rewrite("/.well-known/openid-configuration", lambda found, request: found | {"issuer": "https://other.example"})
    assert query(begin(Client()))["problem"] == "invalid"
    assert "other.example" in caplog.text


def test_groups_may_come_from_userinfo_which_must_be_of_the_same_subject(enter, issue, rewrite):
    issue(groups=None)
    browser = enter(["leads"])
    rewrite("/userinfo", lambda claims, request: {"sub": "2"})
    assert problem(enter(["leads"])) == "invalid"
    assert signed_in(browser)


@pytest.mark.parametrize("claims", [{"realm.roles": ["leads"]}, {"realm": {"roles": ["leads"]}}])
def test_the_groups_claim_may_have_dots(enter, settings, claims):
    settings.OIDC = replace(settings.OIDC, groups_claim="realm.roles")
    assert signed_in(enter([], **claims))


def test_a_refusal_by_the_provider_is_explained(provider):
    browser = Client()
    state = query(begin(browser))["state"]
    page = browser.get(reverse("sso_callback"), {"state": state, "error": "access_denied"}, follow=True)
    assert "was cancelled" in page.text


@pytest.mark.parametrize("silent", [False, True])
def test_a_provider_that_is_down_or_silent_is_explained(provider, settings, monkeypatch, silent):
    monkeypatch.setattr(sso, "TIMEOUT_SECONDS", 0.1)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if silent:
            port.listen()
        settings.OIDC = replace(settings.OIDC, issuer=f"http://127.0.0.1:{port.getsockname()[1]}")
        page = Client().get(reverse("sso"), {"next": "/search/"}, follow=True)
    assert "does not answer" in page.text
    assert page.context["next"] == "/search/"


def test_after_signing_out_the_provider_must_ask_who_is_there(enter):
    browser = enter(["leads"])
    assert "prompt" not in query(browser.sent_to)
    browser.post(reverse("logout"))
    assert not signed_in(browser)
    assert query(enter(["leads"], browser=browser).sent_to)["prompt"] == "login"
    assert "prompt" not in query(begin(browser))


def test_a_session_ends_at_a_fixed_time_or_with_its_provider(enter, settings):
    browser = enter(["leads"])
    ends = Session.objects.get(pk=browser.session.session_key).expire_date
    assert (ends - ann().last_login).total_seconds() == pytest.approx(12 * 3600, abs=600)
    for other in (replace(settings.OIDC, issuer="https://other.example"), None):
        settings.OIDC = other
        assert not signed_in(browser)
