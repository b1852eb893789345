"""Every request here goes to a server on loopback, or is only prepared and never sent."""

import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from botocore.utils import IMDSFetcher

from moderation.storage.bucket import READ_ATTEMPTS, Bucket
from tests.helpers import services

CONTENT = bytes(range(256)) * 4


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        self.server.requests.append((self.command, self.path))
        status, body, headers = self.server.respond(self)
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_PUT = do_DELETE = answer

    def log_message(self, *arguments):
        pass


@contextmanager
def mock_server(respond):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.respond, server.requests, server.url = respond, [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture(autouse=True)
def metadata(monkeypatch):
    """Takes the place of the instance metadata address. boto3 has no configuration but what a test sets."""
    for name in list(os.environ):
        if name.startswith("AWS_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, os.devnull)
    role = {"AccessKeyId": "role", "SecretAccessKey": "b", "Token": "c", "Expiration": "2999-01-01T00:00:00Z"}

    def respond(request):
        return 200, json.dumps(role).encode() if request.path.endswith("/name") else b"name", {}

    with mock_server(respond) as server:
        monkeypatch.setattr(IMDSFetcher, "_select_base_url", lambda *arguments: f"{server.url}/")
        yield server


@pytest.fixture
def keys(monkeypatch):
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "test")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", services.PASSWORD)


def address(bucket):
    return bucket.client.generate_presigned_url("get_object", {"Bucket": bucket.bucket_name, "Key": "key"})


@pytest.mark.parametrize(
    ("endpoint", "addressing", "expected"),
    [
        ("https://oss-cn-hangzhou.aliyuncs.com", None, "https://media.oss-cn-hangzhou.aliyuncs.com/key"),
        ("https://cos.ap-seoul.myqcloud.com", None, "https://media.cos.ap-seoul.myqcloud.com/key"),
        ("http://s3:8333", None, "http://s3:8333/media/key"),
        ("https://minio.example", None, "https://minio.example/media/key"),
        ("https://minio.example", "virtual", "https://media.minio.example/key"),
        ("https://oss-cn-hangzhou.aliyuncs.com", "path", "https://oss-cn-hangzhou.aliyuncs.com/media/key"),
        (None, None, "https://media.s3.amazonaws.com/key"),
    ],
)
def test_each_provider_gets_the_address_style_that_it_takes(keys, endpoint, addressing, expected):
    assert address(Bucket("media", endpoint, addressing)).split("?")[0] == expected


def test_with_keys_the_metadata_address_is_not_asked(keys, metadata):
    assert "test" in address(Bucket("media", None, None))
    assert not metadata.requests


@pytest.mark.parametrize("through_boto3", [False, True])
def test_another_provider_without_keys_fails_and_the_metadata_address_is_not_asked(
    metadata, monkeypatch, through_boto3
):
    with mock_server(lambda request: (200, b"", {})) as server:
        if through_boto3:
            monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
        with pytest.raises(OSError, match="Unable to locate credentials"):
            Bucket("media", None if through_boto3 else server.url, None).read("key", 0, 1)
    assert metadata.requests == server.requests == []


@pytest.mark.parametrize(
    ("endpoint", "environment"),
    [
        (None, {}),
        ("https://s3.cn-north-1.amazonaws.com.cn", {}),
        ("https://gateway.example", {"AWS_EC2_METADATA_DISABLED": "false"}),
    ],
)
def test_the_machines_role_is_used_for_amazon_or_on_request(monkeypatch, endpoint, environment):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    assert "=role" in address(Bucket("media", endpoint, None))


def test_a_server_that_is_down_is_not_taken_for_a_missing_file(keys):
    (closed,) = services.free_ports(1)
    with pytest.raises(OSError, match="The S3 bucket failed"):
        Bucket("media", f"http://127.0.0.1:{closed}", None).exists("any")


@pytest.mark.parametrize("breaks", [READ_ATTEMPTS - 1, READ_ATTEMPTS])
def test_a_ranged_read_that_breaks_midway_is_retried(keys, breaks):
    def respond(request):
        assert request.headers["Range"] == "bytes=100-599"
        end = 300 if len(request.server.requests) <= breaks else 600
        return 206, CONTENT[100:end], {"Content-Length": 500}

    with mock_server(respond) as server:
        bucket = Bucket("media", server.url, None)
        if breaks < READ_ATTEMPTS:
            assert bucket.read("key", 100, 500) == CONTENT[100:600]
        else:
            with pytest.raises(OSError, match="The S3 bucket failed"):
                bucket.read("key", 100, 500)
    assert len(server.requests) == READ_ATTEMPTS


@pytest.mark.parametrize(("status", "versioned"), [(403, False), (501, False), (403, True)])
def test_deleting_needs_no_access_to_versions_but_warns_if_some_stay(keys, caplog, status, versioned):
    def respond(request):
        if request.command == "DELETE":
            return 204, b"", {"x-amz-delete-marker": "true"} if versioned else {}
        return status, b"", {}

    with mock_server(respond) as server:
        Bucket("media", server.url, None).delete("key")
    assert server.requests[0] == ("DELETE", "/media/key")
    assert ("keeps old versions of key" in caplog.text) == versioned


@pytest.mark.full
def test_deleting_from_a_versioned_bucket_removes_every_version(keys, tmp_path):
    s3, name = services.s3(), services.bucket(tmp_path)["CAPTIONWATCH_S3_BUCKET"]
    s3.put_object(Bucket=name, Key="videos/a/original", Body=b"from before versioning")
    s3.put_bucket_versioning(Bucket=name, VersioningConfiguration={"Status": "Enabled"})
    for key in ("videos/a/original", "videos/a/hidden", "videos/ab/original", "sites/1", "sites/12") * 2:
        s3.put_object(Bucket=name, Key=key, Body=CONTENT)
    s3.delete_object(Bucket=name, Key="videos/a/hidden")  # As a deletion that was killed halfway leaves it.

    bucket = Bucket(name, s3.meta.endpoint_url, None)
    bucket.delete_folder("videos/a")
    bucket.delete("sites/1")
    left = s3.list_object_versions(Bucket=name)
    assert sorted(entry["Key"] for entry in left["Versions"]) == ["sites/12"] * 2 + ["videos/ab/original"] * 2
    assert not left.get("DeleteMarkers")
