import re

import pytest
from django.urls import reverse

from moderation import webhooks
from moderation.models import Action, AuditEntry, Endpoint, Role, Token
from tests.helpers import making
from tests.helpers.forms import OpenForm, submit

URL = "http://127.0.0.1:1/hook"
SECRET = re.compile(r"cw_\w{8}_\w{64}")


@pytest.fixture
def other(sign_in):
    return sign_in("other", Role.ADMIN)


@pytest.fixture
def endpoint(admin, settings):
    settings.WEBHOOK_PRIVATE = ["127.0.0.1"]
    submit(admin, reverse("endpoints"), url=URL)
    return Endpoint.objects.get()


def test_a_token_form_makes_one_token_however_often_it_is_sent(admin):
    form = OpenForm(admin, reverse("tokens"), "name")
    first, second = form.send(name="partner"), form.send(name="partner")
    assert SECRET.search(first.text)
    assert not SECRET.search(second.text)
    assert f"The token {Token.objects.get()}… was already created" in second.text
    # The page that shows a token has a new form.
    assert SECRET.search(OpenForm(admin, reverse("tokens"), "name", page=first).send(name="partner").text)


def test_a_token_form_from_an_older_release_is_refused_once(admin):
    refusal = admin.post(reverse("tokens"), {"name": "partner", "role": Role.UPLOADER})
    assert "out of date" in refusal.text
    assert not Token.objects.exists()
    assert SECRET.search(OpenForm(admin, reverse("tokens"), "name", page=refusal).send().text)


def test_adding_a_webhook_twice_makes_one(admin, endpoint):
    assert "already a webhook" in submit(admin, reverse("endpoints"), url=URL).text
    assert Endpoint.objects.count() == 1


def test_a_stale_form_does_not_switch_a_paused_webhook_on(admin, other, endpoint):
    left_open = OpenForm(admin, endpoint.get_absolute_url())
    submit(other, endpoint.get_absolute_url(), active=False)
    refusal = left_open.send(url="http://127.0.0.1:2/")
    assert "Active: yes → no" in refusal.text
    assert "<h2>127.0.0.1:1</h2>" in refusal.text
    assert Endpoint.objects.filter(url=URL, active=False).exists()


def test_a_stale_page_does_not_delete_a_webhook_that_now_has_another_address(admin, other, endpoint):
    left_open = OpenForm(admin, endpoint.get_absolute_url())
    left_open.address = reverse("delete_endpoint", args=[endpoint.uid])
    submit(other, endpoint.get_absolute_url(), url=f"{URL}2")
    assert f"{URL} → {URL}2" in left_open.send().text
    assert webhooks.listeners().exists()


def test_a_page_of_a_deleted_webhook_says_so(admin, other, endpoint):
    left_open, deleting = (OpenForm(client, endpoint.get_absolute_url()) for client in (admin, other))
    deleting.address = reverse("delete_endpoint", args=[endpoint.uid])
    assert "Deleted 127.0.0.1:1." in deleting.send().text
    for form in (left_open, deleting):
        assert "This webhook has been deleted." in form.send().text
    assert not webhooks.listeners().exists()


def test_replacing_a_secret_twice_from_one_page_keeps_the_receivers_secret(admin, endpoint):
    def replacing():
        return OpenForm(admin, endpoint.get_absolute_url(), reverse("rotate_secret", args=[endpoint.uid]))

    form = replacing()
    assert "stops signing at once" not in admin.get(endpoint.get_absolute_url()).text
    assert "There is a new secret" in form.send().text
    refusal = form.send().text
    assert "already replaced" in refusal
    assert "stops signing at once" in refusal  # The warning before a deliberate second replacement.
    assert endpoint.secret in webhooks.signing_secrets(making.fresh(endpoint))
    assert AuditEntry.objects.filter(action=Action.ROTATED_SECRET).count() == 1
    assert "There is a new secret" in replacing().send().text


def test_a_webhook_whose_address_is_no_longer_allowed_can_be_paused(admin, endpoint, settings):
    settings.WEBHOOK_PRIVATE = []
    assert "Saved." in submit(admin, endpoint.get_absolute_url(), active=False).text
    assert not making.fresh(endpoint).active
