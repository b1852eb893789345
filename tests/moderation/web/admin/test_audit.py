import csv
import io

import pytest
from django.urls import reverse

from moderation import webhooks
from moderation.models import Action, AuditEntry, Role, Severity
from moderation.services.terms import keywords
from tests.helpers import making
from tests.helpers.forms import submit


def exported(client, **filters):
    text = client.get(reverse("export_audit"), filters).getvalue().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def assert_latest(client, details):
    assert exported(client)[0]["Details"] == details
    assert details in client.get(reverse("audit")).text


def test_the_page_and_the_csv_show_old_and_new_values(admin, moderator):
    submit(admin, reverse("person", args=[moderator.user.uid]), role=Role.UPLOADER, is_active=False)
    assert_latest(admin, "Role: Moderator → Uploader · Can sign in: yes → no")
    submit(admin, reverse("settings"), retention_days=30)
    assert_latest(admin, "Delete videos after this many days: never → 30")


def test_changes_of_a_list_and_its_terms_show_old_and_new_values(admin):
    scams = making.keyword_list("casnio")
    scams.name, scams.severity = "Fraud", Severity.HIGH
    keywords.save_list(admin.user, scams)
    assert_latest(admin, "Name: Scams → Fraud · Severity: Medium → High")
    keywords.edit_term(admin.user, scams.terms.get(), "casino", exact=False)
    assert_latest(admin, "Term: casnio → casino")
    keywords.set_exact(admin.user, scams, scams.terms.all(), exact=True)
    assert_latest(admin, "Exact spelling only: no → yes · ×1 · casino")


def test_a_webhooks_old_and_new_address_show_without_their_paths(admin):
    endpoint = webhooks.add_endpoint(admin.user, "http://127.0.0.1:1/first")
    webhooks.change_endpoint(admin.user, endpoint, url="http://127.0.0.1:2/second", active=False)
    assert_latest(admin, "Address: 127.0.0.1:1 → 127.0.0.1:2 · Active: yes → no")
    webhooks.change_endpoint(admin.user, endpoint, url="http://127.0.0.1:2/third")
    assert_latest(admin, "Address: another path on 127.0.0.1:2")
    assert "/" not in str(list(AuditEntry.objects.values_list("subject", "details")))


@pytest.mark.parametrize(
    ("details", "shown"),
    [
        ({"is_active": False, "role": 20}, "Role: Moderator · Can sign in: no"),
        ({"verdict": "violation", "reason": "", "note": "seen"}, "Decision: Violation · seen"),
        ({"terms": ["casnio"], "text": "casino", "exact": True}, "Term: casnio → casino · Exact spelling only: yes"),
        ({"terms": ["a", "b"], "count": 2000}, "×2,000 · a, b"),
        (
            {"thorough": False, "engine": "", "languages": "", "retention_days": None},
            "Read thoroughly: no · Engine: Default · Delete videos after this many days: never",
        ),
    ],
)
def test_entries_of_earlier_releases_still_show(admin, details, shown):
    AuditEntry.objects.create(action=Action.CHANGED_SETTINGS, details=details)
    assert_latest(admin, shown)


def test_the_user_filter_finds_what_the_user_column_says(admin):
    for user, action in [(None, Action.DELETED_VIDEO), (None, Action.UNLOCKED), (admin.user, Action.DELETED_VIDEO)]:
        AuditEntry.record(user, action)
    page = admin.get(reverse("audit")).text
    for value, name in [("automatic", "Automatic"), ("command-line", "Command line"), (admin.user.uid, "admin")]:
        assert f'<option value="{value}">{name}</option>' in page
        assert [row["User"] for row in exported(admin, user=value)] == [name]


def test_the_subject_filter_shows_its_subject_by_name(admin):
    scams = making.keyword_list("casino")
    making.keyword_list("poker", name="Games")
    assert f'<option value="{scams.uid}" selected>Scams' in admin.get(reverse("audit"), {"subject": scams.uid}).text
    assert {row["Subject"] for row in exported(admin, subject=scams.uid)} == {"Scams"}


@pytest.mark.parametrize("name", ["subject", "user", "action", "since"])
def test_a_wrong_filter_is_named_and_shows_nothing(admin, name):
    making.keyword_list("casino")
    assert f'id="id_{name}_error"' in admin.get(reverse("audit"), {name: "nonsense"}).text
    assert not exported(admin, **{name: "nonsense"})
