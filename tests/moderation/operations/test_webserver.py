"""Slow and silent clients of the real server."""

import resource
import socket
from contextlib import ExitStack, suppress

import psutil
import psycopg
import pytest

from moderation.operations.webserver import DATABASE_CONNECTIONS, PROCESSES
from tests.helpers import crowding, making, services
from tests.helpers.crowding import SILENT_FORMS, SILENT_HEADERS, answer, connect, is_closed
from tests.helpers.serving import Platform, below, command, eventually, serve, sign_up

LARGE = 12 * 2**20  # More than the kernel buffers for one connection.
ROWS = 3000
# An export of LARGE bytes, made of few rows.
FILL_BATCH = f"""
from moderation.models import Batch, Upload
batch = Batch.objects.get()
Upload.objects.bulk_create(Upload(batch=batch, name=n, refusal="x" * {LARGE // ROWS}) for n in range({ROWS}))
print(batch.uid)
"""


class Site:
    def __init__(self, stack, data, launcher=(), **variables):
        self.server = stack.enter_context(serve(data, "--workers", "0", launcher=launcher, **variables))
        self.data, self.address = data, self.server.address
        self.platform, self.browser = Platform(data, self.address, **variables), sign_up(self.server)
        self.video = making.DEMO.read_bytes() + LARGE.to_bytes(4) + b"free" + bytes(LARGE - 8)
        self.original = f"/videos/{self.platform.send(self.video)}/original"
        batch = command(data, "shell", "--no-imports", "--command", FILL_BATCH, **variables).strip()
        self.export = f"/batches/{batch}/results.csv"
        self.upload = crowding.upload(self.platform.headers, making.DEMO.read_bytes() + bytes(2**17))

    def download(self, stack, path, **headers):
        headers["Cookie"] = f"captionwatch_session={self.browser.cookies['captionwatch_session']}"
        return connect(stack, self.address, crowding.head("GET", path, headers))

    def start_uploads(self, stack, count):
        clients = [connect(stack, self.address, self.upload[:-100]) for _ in range(count)]
        eventually(lambda: self.drafts() == count)
        return clients

    def drafts(self):
        return len(list((self.data / "incoming").iterdir()))

    def processes(self):
        return eventually(lambda: below(self.server.process, "gunicorn")[-PROCESSES:])

    def answers(self):
        health = self.browser.get(f"{self.address}/healthz", timeout=120).json()
        return health["database"] and self.browser.get(f"{self.address}/queue/", timeout=120).status_code == 200


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with ExitStack() as stack:
        yield Site(stack, tmp_path_factory.mktemp("data"))


@pytest.fixture
def stack():
    """With room for this side of many connections."""
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(limits[0], 4096), limits[1]))
    with ExitStack() as stack:
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, limits)
        yield stack


def test_pages_answer_among_slow_and_silent_clients_and_the_silent_are_closed(served, stack):
    uploads = served.start_uploads(stack, 100)
    forms = [connect(stack, served.address, sent) for sent in SILENT_FORMS * 50]
    silent = [connect(stack, served.address, sent) for sent in SILENT_HEADERS * 100]
    trickling = [connect(stack, served.address, b"GET / HTTP/1.1\r\nX-Long: ") for _ in range(50)]
    assert served.answers()
    assert not any(map(is_closed, forms))  # So the pages did not wait for a time limit to free a thread.

    def closed_while_trickling():
        for client in trickling:
            with suppress(ConnectionError):
                client.send(b"a")
        return all(map(is_closed, silent + trickling))

    eventually(closed_while_trickling)
    for client in uploads[:5]:
        client.sendall(served.upload[-100:])
    assert {answer(client)[0] for client in uploads[:5]} <= {200, 201}
    stack.close()
    eventually(lambda: not served.drafts())


def test_pages_answer_among_stalled_downloads_which_then_arrive_whole(served, stack):
    videos = [served.download(stack, served.original) for _ in range(40)]
    exports = [served.download(stack, served.export) for _ in range(DATABASE_CONNECTIONS + 1)]
    for client in videos + exports:
        assert client.recv(1, socket.MSG_PEEK)  # All have begun, though there are more of them than slots.
    assert served.answers()
    assert answer(videos[0]) == (200, served.video)
    whole = served.browser.get(served.address + served.export).content
    assert len(whole) > LARGE
    assert answer(exports[0]) == (200, whole)


@pytest.mark.full
def test_stalled_forms_uploads_and_downloads_are_closed_and_leave_nothing(served, stack):
    clients = served.start_uploads(stack, 3) + [connect(stack, served.address, sent) for sent in SILENT_FORMS]
    downloads = [served.download(stack, path) for path in (served.original, served.export)]
    ports = {client.getsockname()[1] for client in clients + downloads}

    def still_served():
        lines = [line for process in served.processes() for line in process.net_connections("tcp")]
        return [line for line in lines if line.raddr and line.raddr.port in ports and line.status == "ESTABLISHED"]

    eventually(lambda: len(still_served()) == len(ports))
    eventually(lambda: not still_served(), 200)
    assert [answer(client)[0] for client in clients] == [400] * 5
    assert not served.drafts()


@pytest.mark.full
def test_more_silent_clients_than_fit_give_way_under_a_low_limit_on_open_files(tmp_path, stack):
    site = Site(stack, tmp_path, launcher=["prlimit", "--nofile=256:1024"])
    processes = site.processes()
    uploads = site.start_uploads(stack, 300)
    silent = [connect(stack, site.address, sent) for sent in (SILENT_HEADERS + SILENT_FORMS) * 400]
    assert site.answers()
    assert not all(map(is_closed, silent[-4:]))
    assert site.drafts() == 300
    uploads[0].sendall(site.upload[-100:])
    assert answer(uploads[0])[0] == 201
    assert all(map(psutil.Process.is_running, processes))


@pytest.mark.full
def test_uploads_hold_no_database_connection_while_they_wait_and_few_when_all_end(tmp_path, stack):
    variables = services.database(str(tmp_path))
    site = Site(stack, tmp_path, **variables)
    uploads = site.start_uploads(stack, 150)
    with psycopg.connect(variables["DATABASE_URL"], autocommit=True) as database:

        def held():
            ports = {row[0] for row in database.execute("SELECT client_port FROM pg_stat_activity")}
            return sum(line.laddr.port in ports for each in site.processes() for line in each.net_connections("tcp"))

        assert 0 < held() <= DATABASE_CONNECTIONS
        # The uploads outlast the loss of every connection.
        database.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
            "WHERE datname = current_database() AND pid <> pg_backend_pid()"
        )
        for client in uploads:
            client.sendall(site.upload[-100:])
        assert site.answers()
        assert {answer(client)[0] for client in uploads} <= {200, 201}
        assert 0 < held() <= DATABASE_CONNECTIONS
