import pytest
from django.contrib.sessions.backends.db import SessionStore
from django.db import IntegrityError, transaction
from django.test import Client
from django.urls import reverse
from django.utils.crypto import salted_hmac

from moderation.models import Action, AuditEntry, Decision, Role, User
from tests.helpers import making
from tests.helpers.forms import OpenForm, submit

PASSWORD = "a long passphrase"


def page_of(user):
    return reverse("person", args=[user.uid])


def test_an_admin_adds_a_user_and_resets_their_password(admin):
    admin.post(reverse("people"), {"username": "new", "role": 10, "password1": PASSWORD, "password2": PASSWORD})
    user, theirs = User.objects.get(username="new", role=Role.UPLOADER), Client()
    assert theirs.post(reverse("login"), {"username": "new", "password": PASSWORD}).status_code == 302
    submit(admin, page_of(user), new_password1="another one 7", new_password2="another one 7")
    assert theirs.get(reverse("uploads")).status_code == 302
    assert theirs.post(reverse("login"), {"username": "new", "password": "another one 7"}).status_code == 302
    assert [entry.action for entry in AuditEntry.objects.all()] == [Action.SET_PASSWORD, Action.CREATED_USER]


def test_a_disabled_user_is_signed_out_at_once(admin, moderator):
    submit(admin, page_of(moderator.user), is_active=False)
    assert moderator.get(reverse("queue")).status_code == 302


def test_reactivating_a_user_does_not_revive_their_session(admin, moderator, colleague):
    for is_active in (False, True):
        submit(admin, page_of(moderator.user), is_active=is_active)
    assert moderator.get(reverse("queue")).status_code == 302
    assert colleague.get(reverse("queue")).status_code == 200
    moderator.force_login(moderator.user)
    assert moderator.get(reverse("queue")).status_code == 200


def test_nor_is_a_session_revived_whose_user_an_earlier_release_disabled(admin, moderator):
    User.objects.filter(pk=moderator.user.pk).update(is_active=False)
    submit(admin, page_of(moderator.user), is_active=True)
    assert moderator.get(reverse("queue")).status_code == 302


def test_a_session_as_earlier_releases_stored_it_survives_a_change_of_role(admin):
    user, client, session = User.objects.create(username="ann", password="a hash"), Client(), SessionStore()
    salt = "django.contrib.auth.models.AbstractBaseUser.get_session_auth_hash"
    session["_auth_user_id"] = str(user.pk)
    session["_auth_user_backend"] = "django.contrib.auth.backends.ModelBackend"
    session["_auth_user_hash"] = salted_hmac(salt, "a hash", algorithm="sha256").hexdigest()
    session.save()
    client.cookies["captionwatch_session"] = session.session_key
    submit(admin, page_of(user), role=Role.ADMIN)
    assert client.get(reverse("people")).status_code == 200


def test_a_form_left_open_does_not_let_a_disabled_user_sign_in_again(admin, sign_in, moderator):
    left_open = OpenForm(admin, page_of(moderator.user))
    submit(sign_in("other", Role.ADMIN), page_of(moderator.user), is_active=False)
    assert "Can sign in: yes → no" in left_open.send(role=Role.UPLOADER).text
    assert User.objects.filter(username="moderator", role=Role.MODERATOR, is_active=False).exists()


def test_a_form_left_open_does_not_replace_a_newer_password(admin, moderator):
    left_open = OpenForm(admin, page_of(moderator.user), "new_password1")
    submit(admin, page_of(moderator.user), new_password1=PASSWORD, new_password2=PASSWORD)
    assert "already changed" in left_open.send(new_password1="another one 7", new_password2="another one 7").text
    assert making.fresh(moderator.user).check_password(PASSWORD)


def test_changing_ones_password_keeps_the_session_and_an_admins_change_of_that_moment(moderator, monkeypatch):
    def check_slowly(user, password):
        User.objects.update(role=Role.UPLOADER)
        return True

    monkeypatch.setattr(User, "check_password", check_slowly)
    submit(moderator, reverse("password"), old_password="old", new_password1=PASSWORD, new_password2=PASSWORD)
    assert moderator.get(reverse("uploads")).status_code == 200
    assert User.objects.exclude(password="").get().role == Role.UPLOADER


@pytest.mark.parametrize("change", [{"is_active": False}, {"role": Role.UPLOADER}])
def test_an_admin_cannot_lock_themselves_out(admin, change):
    assert "Ask another admin" in submit(admin, page_of(admin.user), **change).text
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
