"""Runs the whole site as its users do, in a data folder of its own."""

import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

MANAGE = Path(__file__).parents[2] / "manage.py"


class Server(NamedTuple):
    process: subprocess.Popen
    address: str
    setup_link: str


def environment(data):
    return os.environ | {"CAPTIONWATCH_DATA": str(data), "CAPTIONWATCH_WORKERS": "2"}


@contextmanager
def serve(data):
    """Starts a site that has no user yet."""
    command = [sys.executable, MANAGE, "serve", "--port", "0"]
    options = {"env": environment(data), "stdout": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(command, **options) as process:
        try:
            link = next(found for line in process.stdout if (found := re.search(r"(http://\S+)/setup/\S+", line)))
            yield Server(process, link[1], link[0])
            process.terminate()
            process.wait(60)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
