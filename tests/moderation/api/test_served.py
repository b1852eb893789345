"""What only the real server shows: bodies as they arrive, restarts, and a proxy in front."""

import grp
import http.client
import json
import os
import pwd
import re
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests
from urllib3 import encode_multipart_formdata

from tests.helpers import making, services
from tests.helpers.calling import certificate, receiving, session
from tests.helpers.serving import command, eventually, serve

LIMIT = 2 * 2**20
DOCS = Path(__file__).parents[3] / "docs"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    token = command(data, "token", "platform").strip()
    with serve(data, "--workers", "0", CAPTIONWATCH_MAX_UPLOAD_BYTES=str(LIMIT)) as server:
        yield int(server.address.rpartition(":")[2]), {"Authorization": f"Bearer {token}"}, data


def post(served, content, chunked=False, path="videos", **headers):
    """Like most clients, this writes the whole body before it reads a byte."""
    port, authorization, _ = served
    body, kind = encode_multipart_formdata({"file": ("a.mp4", content)}) if path == "videos" else (content, "text/json")
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    headers = authorization | {"Content-Type": kind} | headers
    connection.request("POST", f"/api/v1/{path}", iter([body[:99], body[99:]]) if chunked else body, headers)
    with connection.getresponse() as answer:
        return answer.status, json.load(answer)


def test_a_chunked_body_is_read_whole(served):
    clip = making.DEMO.read_bytes()
    status, report = post(served, clip, chunked=True)
    assert (status, report["size"]) == (201, len(clip))
    assert post(served, b'{"name": "chunked"}', chunked=True, path="lists")[1]["name"] == "chunked"


@pytest.mark.parametrize("chunked", [False, True])
def test_a_client_that_sends_on_regardless_still_gets_its_refusal(served, chunked):
    assert post(served, bytes(20 * LIMIT), chunked)[0] == 413
    assert post(served, bytes(20 * LIMIT), chunked, path="allowed-phrases")[0] == 413
    assert post(served, bytes(20 * LIMIT), chunked, Authorization="Bearer wrong")[0] == 401
    assert not list((served[2] / "incoming").iterdir())


@pytest.mark.parametrize(
    ("framing", "sent", "error"),
    [
        (f"Content-Length: {9 * 2**30}", b"", "too_large"),
        ("Content-Length: 500000", b"%s", "broken_upload"),
        ("Transfer-Encoding: chunked", b"7a120\r\n%s", "broken_upload"),
    ],
)
def test_a_body_that_never_ends_gets_its_answer_and_leaves_nothing(served, framing, sent, error):
    port, authorization, data = served
    body, kind = encode_multipart_formdata({"file": ("a.mp4", making.DEMO.read_bytes())})
    head = f"POST /api/v1/videos HTTP/1.1\r\nHost: localhost\r\nContent-Type: {kind}\r\n{framing}\r\n"
    with socket.create_connection(("127.0.0.1", port), timeout=60) as line:
        line.sendall(f"{head}Authorization: {authorization['Authorization']}\r\n\r\n".encode())
        if sent:
            line.sendall(sent % body[:100_000])
            line.shutdown(socket.SHUT_WR)
        with http.client.HTTPResponse(line) as answer:
            answer.begin()
            assert json.load(answer)["error"] == error
    assert not list((data / "incoming").iterdir())


def test_webhooks_that_could_not_be_sent_arrive_after_a_restart(tmp_path, monkeypatch):
    monkeypatch.setenv("CAPTIONWATCH_WEBHOOK_PRIVATE", "127.0.0.1")
    with receiving() as receiver:
        receiver.status = 503
        with serve(tmp_path) as server:
            platform, api = session(command(tmp_path, "token", "platform").strip()), f"{server.address}/api/v1"
            hook = platform.post(f"{api}/webhooks", json={"url": receiver.url}).json()
            platform.post(f"{api}/lists", json={"name": "Scams", "terms": ["加微信"]})
            uid = platform.post(f"{api}/videos", {"reference": "7"}, files={"file": making.DEMO.read_bytes()}).json()[
                "id"
            ]
            eventually(lambda: any(m["data"]["scan"] == "complete" for m in receiver.messages(hook["secret"])))
        receiver.requests.clear()
        receiver.status = 200
        with serve(tmp_path) as server:
            api = f"{server.address}/api/v1"
            eventually(
                lambda: not platform.get(f"{api}/webhooks/{hook['id']}/deliveries?outcome=pending").json()["items"]
            )
            final = platform.get(f"{api}/videos/{uid}").json()
    reports = sorted((message["data"] for message in receiver.messages(hook["secret"])), key=lambda r: r["version"])
    assert [(report["scan"], report["flagged"]) for report in reports[-2:]] == [("scanning", False), ("complete", True)]
    assert (reports[-1], final["reference"]) == (final, "7")


@contextmanager
def nginx(folder, port, upstream):
    """With the very lines that the docs give. Yields the certificate to trust."""
    public, key = certificate(folder, "localhost")
    location = re.search(r"```nginx\n(.*?)```", (DOCS / "security.md").read_text(), re.DOTALL)[1]
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    # As root, nginx would look for the group "nobody", which Debian lacks. Others may not name a user.
    user = f"user {pwd.getpwuid(0).pw_name} {grp.getgrgid(0).gr_name};" if os.geteuid() == 0 else ""
    (folder / "nginx.conf").write_text(f"""
        {user} daemon off; master_process off; pid nginx.pid; events {{}}
        http {{
            access_log off; {" ".join(f"{kind}_temp_path {kind};" for kind in kinds)}
            server {{
                listen 127.0.0.1:{port} ssl; ssl_certificate {public}; ssl_certificate_key {key};
                {location.replace("http://127.0.0.1:8000", upstream)}
            }}
        }}""")
    with subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            eventually(lambda: (folder / "nginx.pid").exists() or process.poll() is not None)
            assert process.poll() is None, "nginx did not start."
            yield public
        finally:
            process.terminate()


@pytest.mark.full
def test_the_site_works_behind_an_https_proxy(tmp_path, monkeypatch):
    (port, upstream), data = services.free_ports(2), tmp_path / "data"
    outside, inside = f"https://localhost:{port}", f"http://127.0.0.1:{upstream}"
    monkeypatch.setenv("CAPTIONWATCH_URL", outside)
    token = command(data, "token", "platform").strip()
    with serve(data, "--port", str(upstream)) as server, nginx(tmp_path, port, inside) as trusted:
        browser, platform = session(), session(token)
        browser.verify = platform.verify = trusted
        link = server.setup_link
        form = {"csrfmiddlewaretoken": re.search(r'data-csrf="(\w+)"', browser.get(link).text)[1], "username": "admin"}
        form |= dict.fromkeys(["password1", "password2"], "a long passphrase")
        assert browser.post(link, form, headers={"Origin": "https://elsewhere.example"}).status_code == 403
        answer = browser.post(link, form, headers={"Origin": outside})
        assert (answer.url, [cookie.secure for cookie in browser.cookies]) == (f"{outside}/queue/", [True, True])
        assert answer.headers["Strict-Transport-Security"] == "max-age=31536000"
        clip = making.DEMO.read_bytes() + bytes(2 * 2**20)  # Past nginx's own default limit.
        assert platform.post(f"{outside}/api/v1/videos", files={"file": clip}).status_code == 201

        machine = {"Host": "web-3.internal:8000"}
        eventually(lambda: platform.get(f"{inside}/healthz", headers=machine).status_code == 200)
        assert "captionwatch_workers" in platform.get(f"{inside}/metrics", headers=machine).text
        assert platform.get(f"{inside}/login/", allow_redirects=False).headers["Location"] == f"{outside}/login/"
        with pytest.raises(requests.HTTPError, match="400"):
            platform.get(f"{outside}/login/", headers=machine).raise_for_status()
