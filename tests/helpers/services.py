"""A real PostgreSQL, PgBouncer, S3 server and Redis on loopback, each started at its first use and stopped at exit.

With TEST_SERVICES=1, every site of the tests is on PostgreSQL and S3 instead of SQLite and the disk.
"""

import atexit
import hashlib
import json
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from secrets import token_hex
from urllib.parse import urlsplit

import boto3
import psycopg
import redis as redis_client
from botocore.config import Config

EVERYWHERE = bool(os.environ.get("TEST_SERVICES"))
PROGRAMS = Path(sys.prefix, "services", "bin")  # Where `./run test --full` installs them.
PASSWORD = token_hex(16)
START_SECONDS = 120

_running = ExitStack()
atexit.register(_running.close)


def program(name):
    found = shutil.which(name, path=PROGRAMS) or shutil.which(name) or shutil.which(name, path="/usr/sbin")
    assert found, f"{name} is missing. `./run test --full` installs it."
    return found


def _folder():
    return Path(_running.enter_context(tempfile.TemporaryDirectory(prefix="captionwatch-")))


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def _start(command, folder, ready, stop=signal.SIGKILL, **options):
    log = folder / "log"
    with log.open("w") as output:
        process = _running.enter_context(subprocess.Popen(command, cwd=folder, stdout=output, stderr=output, **options))
    _running.callback(process.send_signal, stop)
    deadline = time.monotonic() + START_SECONDS
    while True:
        try:
            return ready()
        except Exception as error:
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()[-3000:]}") from error
            time.sleep(0.2)


def _unprivileged(folder):
    """Popen's options for a server that refuses to run as root. Its user gets the folder."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    for path in (folder, *folder.iterdir()):
        os.chown(path, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


@cache
def postgresql():
    """The server's URL. Its locale is C, which knows nothing of Chinese or Korean."""
    folder, (port,) = _folder(), free_ports(1)
    programs = Path(program("postgres")).resolve().parent
    (folder / "password").write_text(PASSWORD)
    user = _unprivileged(folder)
    options = ["--username=test", "--pwfile=password", "--auth=scram-sha-256", "--locale=C", "--encoding=UTF8"]
    subprocess.run(
        [programs / "initdb", "--no-sync", *options, "data"], cwd=folder, check=True, stdout=subprocess.DEVNULL, **user
    )
    url = f"postgres://test:{PASSWORD}@127.0.0.1:{port}"
    command = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]
    _start(command, folder, lambda: psycopg.connect(f"{url}/postgres").close(), signal.SIGQUIT, **user)
    return url


@cache
def pgbouncer(mode):
    """The URL of a PgBouncer in front of that server, with its default settings apart from the pool mode."""
    folder, (port,) = _folder(), free_ports(1)
    (folder / "users").write_text(f'"test" "{PASSWORD}"\n')
    (folder / "pgbouncer.ini").write_text(
        f"[databases]\n* = host=127.0.0.1 port={urlsplit(postgresql()).port}\n"
        f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = scram-sha-256\nauth_file = users\npool_mode = {mode}\n"
    )
    url = f"postgres://test:{PASSWORD}@127.0.0.1:{port}"
    command = [program("pgbouncer"), "pgbouncer.ini"]
    _start(command, folder, lambda: psycopg.connect(f"{url}/postgres").close(), **_unprivileged(folder))
    return url


@cache
def s3():
    """A client of SeaweedFS."""
    folder, ports = _folder(), iter(free_ports(8))
    keys = {"accessKey": "test", "secretKey": PASSWORD}
    identity = {"name": "test", "credentials": [keys], "actions": ["Admin", "Read", "List", "Write"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    options = {
        f"{part}.{port}": next(ports) for part in ("master", "volume", "filer", "s3") for port in ("port", "port.grpc")
    }
    options |= {
        "ip": "127.0.0.1",
        "dir": folder,
        "master.telemetry": "false",
        "s3.port.iceberg": 0,
        "s3.config": "s3.json",
    }
    options |= {"filer.localSocket": folder / "filer.sock", "s3.localSocket": folder / "s3.sock"}
    options |= {"volume.max": 2000, "volume.minFreeSpace": 0}  # Each bucket takes several volumes.
    client = boto3.client(
        "s3",
        endpoint_url=f"http://127.0.0.1:{options['s3.port']}",
        aws_access_key_id="test",
        aws_secret_access_key=PASSWORD,
        region_name="us-east-1",
        config=Config(retries={"total_max_attempts": 1}),
    )
    command = [program("weed"), "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
    _start(command, folder, client.list_buckets)
    return client


def _name(key):
    return "site" + hashlib.sha256(str(key).encode()).hexdigest()[:16]


@cache
def database(key, options=""):
    """The settings for an empty database, which is the same for the same key."""
    with psycopg.connect(f"{postgresql()}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {_name(key)} {options}")
    return {"DATABASE_URL": f"{postgresql()}/{_name(key)}"}


def pooled_database(key, mode, query=""):
    """The settings for that same database, through PgBouncer."""
    return {"DATABASE_URL": database(key)["DATABASE_URL"].replace(postgresql(), pgbouncer(mode)) + query}


@cache
def bucket(key):
    """The settings for an empty bucket, which is the same for the same key."""
    s3().create_bucket(Bucket=_name(key))
    return {
        "CAPTIONWATCH_S3_BUCKET": _name(key),
        "CAPTIONWATCH_S3_ENDPOINT": s3().meta.endpoint_url,
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": PASSWORD,
        "AWS_EC2_METADATA_DISABLED": "true",
    }


@cache
def redis(key):
    """The settings for an empty Redis, which is the same for the same key."""
    (port,) = free_ports(1)
    url = f"redis://:{PASSWORD}@127.0.0.1:{port}/1"
    server = shutil.which("redis-server") or program("valkey-server")
    command = [server, "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--requirepass", PASSWORD]
    _start(command, _folder(), redis_client.from_url(url).ping)
    return {"REDIS_URL": url}


def for_site(data):
    """The settings that the site in this data folder needs on top of the environment."""
    return database(str(data)) | bucket(str(data)) if EVERYWHERE else {}
