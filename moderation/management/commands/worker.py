from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand

from moderation.operations import startup, supervisor
from moderation.operations.worker import Worker
from moderation.queues import SILENCE_SECONDS, Job, redis


def add_count(parser: ArgumentParser) -> None:
    def count(text: str) -> int:
        if not text.isdecimal():
            raise ArgumentTypeError("must be a whole number")
        return int(text)

    meaning = "short videos read at once, and as many films (default: CAPTIONWATCH_WORKERS, or one for each core)"
    parser.add_argument("--workers", type=count, default=settings.SCAN_WORKERS, metavar="N", help=meaning)


class Command(BaseCommand):
    help = "Runs workers for a site that is served elsewhere, until Ctrl-C."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_count(parser)
        # How the supervisor starts each one.
        parser.add_argument("--name", help=SUPPRESS)
        parser.add_argument("--queues", nargs="+", choices=[job.name for job in Job], help=SUPPRESS)

    def handle(self, *args: Any, workers: int, name: str | None, queues: list[str] | None, **options: Any) -> None:
        if queues:
            # The TTL also sets how soon RQ notices a connection that has gone dead.
            ours = [Job[queue].queue for queue in queues]
            worker = Worker(ours, name=name, connection=redis(), worker_ttl=SILENCE_SECONDS + 10)
            worker.work(logging_level="WARNING")
            return
        stopping = supervisor.stop_signal()
        startup.join()
        with supervisor.workers(workers) as children:
            self.stdout.write(f"Reading {workers} at a time for the site. Ctrl-C stops it.")
            self.stdout.flush()
            supervisor.keep_alive(children, stopping)
