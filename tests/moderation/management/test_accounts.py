from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse

from moderation.models import AuditEntry, Role, User
from moderation.web.admin.audit import actor, details
from tests.helpers import making

PASSWORD = "a long passphrase"


def run(*arguments):
    call_command(*arguments, stdout=StringIO())


@pytest.fixture
def type_in(monkeypatch):
    def type_in(*lines):
        answers = iter(lines)
        monkeypatch.setattr("getpass.getpass", lambda prompt: next(answers))

    return type_in


@pytest.mark.parametrize("name", ["ann", "Ann"])
def test_make_admin_promotes_and_reactivates_a_user(site, name):
    User.objects.create(username="ann", role=Role.UPLOADER, is_active=False)
    for _ in range(2):
        run("make_admin", name)
    assert User.objects.values_list("role", "is_active").get() == (Role.ADMIN, True)
    entry = AuditEntry.objects.get()
    assert (actor(entry), details(entry)) == ("Command line", "Role: Uploader → Admin · Can sign in: no → yes")


def test_make_admin_adds_a_user_once_the_password_is_acceptable(site, type_in):
    type_in("123", "123", PASSWORD, "a typo", PASSWORD, PASSWORD)
    run("make_admin", "ann")
    client = Client()
    client.post(reverse("login"), {"username": "ann", "password": PASSWORD})
    assert client.get(reverse("people")).status_code == 200


@pytest.mark.parametrize(("name", "cause"), [("ann", "too short"), ("platform (API)", "valid username"), ("", "blank")])
def test_make_admin_refuses_a_bad_name_or_password(site, type_in, name, cause):
    type_in(*["123"] * 6)
    with pytest.raises(CommandError, match=cause):
        run("make_admin", name)
    assert not User.objects.exists()


def test_changepassword_keeps_what_an_admin_changed_while_it_waited(moderator, monkeypatch):
    def type_slowly(prompt):
        User.objects.update(is_active=False)
        return PASSWORD

    monkeypatch.setattr("getpass.getpass", type_slowly)
    run("changepassword", "moderator")
    person = making.fresh(moderator.user)
    assert (person.check_password(PASSWORD), person.is_active) == (True, False)
