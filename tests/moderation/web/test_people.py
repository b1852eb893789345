import pytest
from django.db import IntegrityError, transaction
from django.test import Client
from django.urls import reverse

from moderation.models import Action, AuditEntry, Decision, Role, User
from tests.helpers import making

PASSWORD = "a long passphrase"


def test_an_admin_adds_a_user_and_resets_their_password(admin):
    admin.post(reverse("people"), {"username": "new", "role": 10, "password1": PASSWORD, "password2": PASSWORD})
    user, theirs = User.objects.get(username="new", role=Role.UPLOADER), Client()
    assert theirs.post(reverse("login"), {"username": "new", "password": PASSWORD}).status_code == 302
    admin.post(reverse("person", args=[user.uid]), {"new_password1": "another one 7", "new_password2": "another one 7"})
    assert theirs.get(reverse("uploads")).status_code == 302
    assert theirs.post(reverse("login"), {"username": "new", "password": "another one 7"}).status_code == 302
    assert [entry.action for entry in AuditEntry.objects.all()] == [Action.SET_PASSWORD, Action.CREATED_USER]


def test_a_disabled_user_is_signed_out_at_once(admin, moderator):
    admin.post(reverse("person", args=[moderator.user.uid]), {"role": Role.MODERATOR})
    assert moderator.get(reverse("queue")).status_code == 302
    assert "Can sign in: no" in admin.get(reverse("audit")).text


@pytest.mark.parametrize("change", [{"role": Role.ADMIN}, {"role": Role.UPLOADER, "is_active": "on"}])
def test_an_admin_cannot_lock_themselves_out(admin, change):
    assert "Ask another admin" in admin.post(reverse("person", args=[admin.user.uid]), change).text
    assert User.objects.filter(role=Role.ADMIN, is_active=True).exists()


def test_the_database_refuses_to_rewrite_the_log_or_a_decision(moderator):
    making.decide(moderator, making.video("hello"), "violation")
    entries, decisions = AuditEntry.objects.all(), Decision.objects.all()
    for change in (entries.delete, lambda: entries.update(subject=""), lambda: decisions.update(note="x")):
        with pytest.raises(IntegrityError, match="append-only"), transaction.atomic():
            change()


def test_times_show_in_the_viewers_zone(admin):
    AuditEntry.objects.create(action=Action.CHANGED_SETTINGS, created="2026-03-01T20:00:00Z")
    for zone, shown in [("Asia%2FSeoul", "2026-03-02 05:00"), ("../nonsense", "2026-03-01 20:00")]:
        admin.cookies["zone"] = zone
        assert shown in admin.get(reverse("audit"), {"since": shown[:10], "until": shown[:10]}).text
        assert shown in admin.get(reverse("export_audit")).getvalue().decode()
