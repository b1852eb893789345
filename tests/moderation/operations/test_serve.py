import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from tests.helpers.serving import MANAGE, below, environment, eventually, gone, serve


def wait_until_healthy(server):
    for _ in range(600):
        with suppress(HTTPError), build_opener(ProxyHandler({})).open(f"{server.address}/healthz"):
            return
        time.sleep(0.1)
    pytest.fail("The site never became healthy.")


def second_start(data, port):
    command = [sys.executable, MANAGE, "--port", str(port)]
    return subprocess.run(command, env=environment(data), capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize("folder", ["data", "a long path with spaces 数据 " * 4], ids=["short path", "long path"])
def test_the_site_comes_up_healthy_and_ctrl_c_leaves_no_process(tmp_path, folder):
    with serve(tmp_path / folder) as server:
        wait_until_healthy(server)
        assert (tmp_path / folder).stat().st_mode & 0o777 == 0o700
        children = below(server.process)
        os.killpg(server.process.pid, signal.SIGINT)
        assert server.process.wait(60) == 0
        eventually(lambda: all(map(gone, children)), 10)


def test_a_child_that_dies_is_restarted_and_killing_the_site_leaves_no_orphan(tmp_path):
    with serve(tmp_path, "--workers", "1") as server:
        wait_until_healthy(server)
        first = psutil.Process(server.process.pid).children()
        for child in first:
            child.kill()
        eventually(lambda: len(set(psutil.Process(server.process.pid).children()) - set(first)) == len(first))
        wait_until_healthy(server)
        children = below(server.process)
        children[0].suspend()
        server.process.kill()
        eventually(lambda: all(map(gone, children)), 10)
    socket.create_server(("127.0.0.1", int(server.address.rsplit(":", 1)[1]))).close()


def test_a_busy_port_and_a_busy_data_folder_are_named(tmp_path):
    with serve(tmp_path / "data") as server:
        port = server.address.rsplit(":", 1)[1]
        assert f"Port {port} is busy" in second_start(tmp_path / "other", port).stderr
        assert "already running" in second_start(tmp_path / "data", 0).stderr
        wait_until_healthy(server)


def test_match_needs_no_django_or_data_folder(tmp_path):
    (tmp_path / "list.txt").write_text("casino\n")
    command = [sys.executable, "-X", "importtime", MANAGE, "match", "list.txt"]
    options = {"env": environment(tmp_path / "data"), "cwd": tmp_path, "capture_output": True, "text": True}
    result = subprocess.run(command, input="a casino\n", **options)
    assert '"casino"' in result.stdout
    assert "django" not in result.stderr
    assert not (tmp_path / "data").exists()
