import re
from io import StringIO
from uuid import uuid4

import pytest
from django.core.management import CommandError, call_command
from django.core.serializers import serialize
from django.test import Client
from django.urls import reverse

from moderation.access import tokens
from moderation.models import AuditEntry, Role, Token, User
from moderation.web.views.accounts import setup_token
from tests.helpers.calling import Caller
from tests.helpers.forms import submit

UPLOADERS = {"upload_video", "list_videos", "get_video", "list_uploads"}
MODERATORS = {
    *UPLOADERS,
    "list_detections",
    "check_text",
    *("get_captions", "list_readings", "read_again", "list_decisions", "decide", "undo_decision", "reopen_on_appeal"),
}


def run(*arguments):
    call_command("token", *arguments, stdout=(output := StringIO()))
    return output.getvalue()


@pytest.mark.parametrize("role", [None, *Role])
def test_every_operation_admits_its_roles_and_no_other(admin, role):
    client = Caller(role=role).client if role else admin  # Not even an admin's session stands in for a token.
    everything, admitted = set(), set()
    for path, operations in Client().get("/api/v1/openapi.json").json()["paths"].items():
        address = re.sub(r"\{\w*id\}", str(uuid4()), re.sub(r"\{(term|phrase)_id\}", "1", path))
        for method, operation in operations.items():
            everything.add(operation["operationId"])
            status = client.generic(method.upper(), address).status_code
            assert status < 500
            if status != (403 if role else 401):
                admitted.add(operation["operationId"])
    assert admitted == {Role.UPLOADER: UPLOADERS, Role.MODERATOR: MODERATORS, Role.ADMIN: everything}.get(role, set())


def test_the_command_issues_lists_and_revokes(site):
    first, second = run("platform").strip(), run("platform").strip()
    assert tokens.holder(first) == tokens.holder(second)
    assert tokens.holder(first).is_admin
    assert tokens.holder(run("partner", "--role", "uploader").strip()).role == Role.UPLOADER
    with pytest.raises(CommandError, match="already has the role Uploader"):
        run("partner")

    run("--revoke", run("--list").split()[0])
    assert (tokens.holder(first), bool(tokens.holder(second))) == (None, True)
    run("--revoke", "platform")
    assert [line.split("\t")[1] for line in run("--list").splitlines()] == ["partner (API)"]


def test_the_page_shows_a_token_once_and_stores_it_nowhere(admin):
    page = submit(admin, reverse("tokens"), name="partner").text
    secret = re.search(r"cw_\w{8}_\w+", page)[0]
    stored = serialize("json", [*Token.objects.all(), *AuditEntry.objects.all()]) + str(dict(admin.session))
    assert secret[12:] not in stored + admin.get(reverse("tokens")).text

    client = Client(headers={"Authorization": f"Bearer {secret}"})
    assert client.get("/api/v1/videos").status_code == 200
    admin.post(reverse("revoke_token", args=[Token.objects.get().pk]))
    assert client.get("/api/v1/videos").status_code == 401


def test_a_token_is_no_person(platform):
    assert Client().get(reverse("setup", args=[setup_token()])).status_code == 200
    assert platform.client.get(reverse("queue")).status_code == 302
    assert not User.objects.get().check_password("")
