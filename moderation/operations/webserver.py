"""The web server's process."""

import socket
import sys

from moderation.operations.supervisor import Child


def web_server(listener: socket.socket) -> Child:
    # Threads, because an upload holds its handler for as long as it takes to arrive.
    options = "--workers 2 --threads 16 --preload --graceful-timeout 3 --log-level warning --no-control-socket"
    command = [sys.executable, "-m", "gunicorn", "--bind", f"fd://{listener.fileno()}", *options.split()]
    return Child("web server", [*command, "moderation.wsgi"], [listener.fileno()], family=True)
