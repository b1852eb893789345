"""Schemathesis tries every operation of the served site with what its schema allows, and with what it forbids."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import making
from tests.helpers.calling import receiving, session
from tests.helpers.serving import command, eventually, serve

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# Whatever is given as a webhook's address becomes the test's own receiver, so that nothing is sent anywhere else.
HOOKS = """
import schemathesis

@schemathesis.hook
def before_call(context, case, kwargs):
    if case.path.startswith("/api/v1/webhooks"):
        if isinstance(case.body, dict) and isinstance(case.body.get("url"), str):
            case.body["url"] = {receiver!r}
        elif isinstance(case.body, bytes):
            case.body = b"?"
"""


@pytest.mark.full
@pytest.mark.parametrize("role", ["admin", "uploader"])
def test_schemathesis_finds_no_server_error(role, tmp_path, monkeypatch):
    monkeypatch.setenv("CAPTIONWATCH_WEBHOOK_PRIVATE", "127.0.0.1")
    data = tmp_path / "data"
    platform, token = (
        session(command(data, "token", "platform").strip()),
        command(data, "token", "fuzzer", "--role", role).strip(),
    )
    with receiving() as receiver, serve(data) as server:
        api = f"{server.address}/api/v1"
        hook = platform.post(f"{api}/webhooks", json={"url": receiver.url}).json()["id"]
        keyword_list = platform.post(f"{api}/lists", json={"name": "Scams", "terms": ["加微信"]}).json()["id"]
        video = session(token).post(f"{api}/videos", files={"file": making.DEMO.read_bytes()}).json()["id"]
        eventually(lambda: platform.get(f"{api}/videos/{video}").json()["flagged"])

        def first(path):
            return platform.get(f"{api}/{path}").json()["items"][0]["id"]

        ids = {
            "videos": {"id": video},
            "lists": {"id": keyword_list, "term_id": first(f"lists/{keyword_list}/terms")},
            "webhooks": {"id": hook, "delivery_id": first(f"webhooks/{hook}/deliveries")},
        }
        # A made-up id would get no further than "not found".
        (tmp_path / "schemathesis.toml").write_text(
            "".join(
                f'[[operations]]\ninclude-path-regex = "^/api/v1/{part}/"\n'
                + "".join(f"parameters.{name} = {value!r}\n" for name, value in values.items())
                for part, values in ids.items()
            )
        )
        (tmp_path / "hooks.py").write_text(HOOKS.format(receiver=receiver.url))
        for deletions in ("--exclude-method", "--include-method"):  # Those come last, as they take the rows away.
            options = ["--checks", CHECKS, "--seed", "1", "--max-examples", "40", "--phases", "coverage,fuzzing"]
            options += [deletions, "DELETE", "--header", f"Authorization: Bearer {token}"]
            subprocess.run(
                [Path(sys.executable).with_name("schemathesis"), "run", f"{api}/openapi.json", *options],
                cwd=tmp_path,
                env=os.environ | {"SCHEMATHESIS_HOOKS": "hooks", "PYTHONPATH": str(tmp_path), "NO_PROXY": "*"},
                check=True,
            )
            assert {hook["url"] for hook in platform.get(f"{api}/webhooks?limit=500").json()["items"]} <= {receiver.url}
