"""How the supervisor starts gunicorn."""

import socket
import sys

from moderation.operations.supervisor import Child
from moderation.operations.webserver import PROCESSES, clients


def web_server(listener: socket.socket) -> Child:
    options = f"--workers {PROCESSES} --worker-class {clients.__name__}.WebWorker --preload"
    options += " --graceful-timeout 3 --log-level warning --no-control-socket"
    options += " --limit-request-line 8190"  # The most that gunicorn allows. A filter in Chinese is long in an address.
    command = [sys.executable, "-m", "gunicorn", "--bind", f"fd://{listener.fileno()}", *options.split()]
    return Child("web server", [*command, "moderation.wsgi"], [listener.fileno()], family=True)
