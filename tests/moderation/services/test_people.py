"""Two admins at once. SQLite lets only one writer in, so these matter most on PostgreSQL."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection
from django.urls import reverse

from moderation import webhooks
from moderation.models import Action, AuditEntry, Endpoint, Role, Token, User
from tests.helpers.committing import db  # noqa: F401
from tests.helpers.forms import OpenForm

ROUNDS = 10


def at_once(*sendings):
    """Sends each form with its changes. Returns the pages that answer."""
    barrier = Barrier(len(sendings))

    def send(sending):
        form, changes = sending
        barrier.wait()
        try:
            return form.send(**changes).text
        finally:
            connection.close()

    with ThreadPoolExecutor(len(sendings)) as pool:
        return list(pool.map(send, sendings))


@pytest.fixture
def admins(sign_in):
    return [sign_in(name, Role.ADMIN) for name in ("ann", "bo")]


@pytest.mark.parametrize("change", [{"role": Role.MODERATOR}, {"is_active": False}])
def test_two_admins_who_remove_each_other_leave_one(admins, change):
    for _ in range(ROUNDS):
        User.objects.update(role=Role.ADMIN, is_active=True)
        for client in admins:
            client.force_login(client.user)
        pairs = zip(admins, reversed(admins), strict=True)
        at_once(*((OpenForm(one, reverse("person", args=[other.user.uid])), change) for one, other in pairs))
        assert User.objects.filter(role=Role.ADMIN, is_active=True).count() == 1


def test_of_two_admins_who_save_the_settings_one_is_refused(admins):
    for days in range(1, 2 * ROUNDS, 2):
        forms = [OpenForm(client, reverse("settings")) for client in admins]
        pages = at_once((forms[0], {"retention_days": days}), (forms[1], {"retention_days": days + 1}))
        assert sorted("Nothing was saved" in page for page in pages) == [False, True]


def test_two_admins_replace_a_secret_once(admins):
    endpoint = webhooks.add_endpoint(admins[0].user, "http://127.0.0.1:1/")
    action = reverse("rotate_secret", args=[endpoint.uid])
    for _ in range(ROUNDS):
        at_once(*((OpenForm(client, endpoint.get_absolute_url(), action), {}) for client in admins))
    assert AuditEntry.objects.filter(action=Action.ROTATED_SECRET).count() == ROUNDS


def test_a_form_that_arrives_twice_at_once_adds_one_token_user_or_webhook(admins, settings):
    settings.WEBHOOK_PRIVATE = ["127.0.0.1"]
    password = "a long passphrase"
    for page, rows, fields in [
        ("tokens", Token.objects, {"name": "partner"}),
        ("people", User.people.filter(username="cy"), {"username": "cy", "password1": password, "password2": password}),
        ("endpoints", Endpoint.objects, {"url": "http://127.0.0.1:1/"}),
    ]:
        form = OpenForm(admins[0], reverse(page), next(iter(fields)))
        assert sorted("already" in answer for answer in at_once((form, fields), (form, fields))) == [False, True]
        assert rows.count() == 1
