import os
import socket
from argparse import ArgumentParser
from secrets import token_hex
from typing import Any

from django.core.management import BaseCommand

from moderation.jobs import Job, redis
from moderation.worker import Worker


class Command(BaseCommand):
    help = "Runs one worker for the given queues. `serve` starts these itself."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queues", nargs="+", choices=[job.name for job in Job])

    def handle(self, *args: Any, queues: list[str], **options: Any) -> None:
        name = f"{socket.gethostname()}-{os.getpid()}-{token_hex(2)}"
        Worker([Job[queue].queue for queue in queues], name=name, connection=redis()).serve()
