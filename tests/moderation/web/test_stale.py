import pytest
from django.urls import reverse

from moderation.models import Action, AuditEntry, Role, Site
from tests.helpers.forms import OpenForm, submit

SETTINGS = reverse("settings")


@pytest.fixture
def other(sign_in):
    return sign_in("other", Role.ADMIN)


def test_a_form_left_open_does_not_turn_retention_back_on(admin, other):
    submit(admin, SETTINGS, retention_days=30)
    left_open = OpenForm(admin, SETTINGS)
    submit(other, SETTINGS, retention_days="")

    refusal = left_open.send(thorough=True)
    assert "Delete videos after this many days: 30 → never" in refusal.text
    assert Site.objects.filter(retention_days=None, thorough=False).exists()

    # The refused form shows the colleague's change beside the person's own, and can now be saved.
    assert "Saved." in OpenForm(admin, SETTINGS, page=refusal).send().text
    assert Site.objects.filter(retention_days=None, thorough=True).exists()


def test_a_form_stays_stale_while_its_errors_are_corrected(admin, other):
    left_open = OpenForm(admin, SETTINGS)
    submit(other, SETTINGS, thorough=True)
    corrected = OpenForm(admin, SETTINGS, page=left_open.send(retention_days=0))
    assert "Read thoroughly: no → yes" in corrected.send(retention_days=5).text
    assert Site.objects.filter(retention_days=None, thorough=True).exists()


def test_a_form_that_is_sent_twice_is_saved_and_logged_once(admin):
    form = OpenForm(admin, SETTINGS)
    for _ in range(2):
        assert "Saved." in form.send(retention_days=7).text
    assert AuditEntry.objects.filter(action=Action.CHANGED_SETTINGS).count() == 1


@pytest.mark.parametrize("seen", [False, "", "nonsense", "a:b"])
def test_a_form_that_does_not_say_what_it_showed_is_refused(admin, seen):
    refusal = OpenForm(admin, SETTINGS).send(retention_days=7, seen=seen)
    assert "out of date" in refusal.text
    assert Site.objects.get().retention_days is None
    assert "Saved." in OpenForm(admin, SETTINGS, page=refusal).send(retention_days=7).text
