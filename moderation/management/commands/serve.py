import socket
from argparse import ArgumentParser
from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.urls import reverse

from moderation.management.commands.worker import add_count
from moderation.models import User
from moderation.operations import startup, supervisor
from moderation.operations.webserver.process import web_server
from moderation.queues import redis
from moderation.storage import reserve
from moderation.web.views.accounts import setup_token

LOOPBACK = "127.0.0.1"


class Command(BaseCommand):
    help = "Runs the site, Redis and the workers until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default=LOOPBACK, help=f"the address to listen on (default: {LOOPBACK})")
        parser.add_argument("--port", type=int, default=8000, help="default: 8000")
        add_count(parser)

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        stopping = supervisor.stop_signal()
        with ExitStack() as stack:
            listener = stack.enter_context(listen(host, port))
            reserve.make_room()
            refusal = f"Captionwatch is already running on the data in {settings.DATA_DIR}."
            stack.enter_context(startup.exclusive(refusal))
            startup.prepare()
            reserve.refill()

            children = []
            if settings.REDIS_URL:
                with startup.checked():
                    redis().ping()
            else:
                children.append(supervisor.start_redis())
                stack.callback(supervisor.stop, list(children))
            children += stack.enter_context(supervisor.running(web_server(listener)))
            children += stack.enter_context(supervisor.workers(workers))

            self.announce(settings.PUBLIC_URL or f"http://{_in_address(host)}:{listener.getsockname()[1]}")
            supervisor.keep_alive(children, stopping)

    def announce(self, address: str) -> None:
        self.stdout.write(f"Captionwatch is at {address}/ with its data in {settings.DATA_DIR}. Ctrl-C stops it.")
        if not User.people.exists():
            link = address + reverse("setup", args=[setup_token()])
            self.stdout.write(f"\nOpen this link to create the first admin. It works once:\n\n    {link}\n\n")
        self.stdout.flush()


def _in_address(host: str) -> str:
    if host in ("0.0.0.0", "::", ""):
        return LOOPBACK
    return f"[{host}]" if ":" in host else host


def listen(host: str, port: int) -> socket.socket:
    try:
        six = ":" in host
        return socket.create_server((host, port), family=socket.AF_INET6 if six else socket.AF_INET, dualstack_ipv6=six)
    except (OSError, OverflowError, ValueError) as error:
        advice = "Choose another with --port, or another address with --host."
        raise CommandError(f"Port {port} is busy or not allowed on {host}: {error}. {advice}") from None
