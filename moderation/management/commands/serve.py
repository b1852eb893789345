import fcntl
import signal
import socket
import threading
from argparse import ArgumentParser
from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.urls import reverse

from moderation import previews, scanning, supervisor
from moderation.models import User
from moderation.views.accounts import setup_token

HOST = "127.0.0.1"


class Command(BaseCommand):
    help = "Runs the site, Redis and the workers until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="the port on 127.0.0.1 (default: 8000)")

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        stopping = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, lambda *_: stopping.set())

        with ExitStack() as stack:
            listener = stack.enter_context(listen(port))
            lock = stack.enter_context((settings.DATA_DIR / "serve.lock").open("w"))
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise CommandError(f"Captionwatch is already running on the data in {settings.DATA_DIR}.") from None
            call_command("migrate", verbosity=0)
            for leftover in settings.FILE_UPLOAD_TEMP_DIR.iterdir():
                leftover.unlink()

            redis = supervisor.start_redis()
            children: list[supervisor.Child] = []
            stack.callback(supervisor.stop, [redis])
            stack.callback(scanning.release)
            stack.callback(previews.release)
            stack.callback(supervisor.stop, children)
            children.extend(child.start() for child in (supervisor.web_server(listener), *supervisor.workers()))

            self.announce(f"http://{HOST}:{listener.getsockname()[1]}")
            while not stopping.wait(1):
                for child in (redis, *children):
                    child.revive()

    def announce(self, address: str) -> None:
        self.stdout.write(f"Captionwatch is at {address}/ with its data in {settings.DATA_DIR}. Ctrl-C stops it.")
        if not User.people.exists():
            link = address + reverse("setup", args=[setup_token()])
            self.stdout.write(f"\nOpen this link to create the first admin. It works once:\n\n    {link}\n\n")
        self.stdout.flush()


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise CommandError(f"Port {port} is busy or not allowed: {error}. Choose another with --port.") from None
