"""Whole sites, each with a data folder of its own, driven through the command line."""

import gzip
import json
import os
import re
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from pathlib import Path

from tests.helpers import services

ROOT = Path(__file__).parents[2]
STORED = Path(__file__).with_name("stored")
STORED_TOKEN = "cw_85b20d45_5344c1771368c08c51f144e2f0951bd253a325ea10ec9b656ac3ae2fdecee94f"  # Of the second release.


class Site:
    """On SQLite and the disk, unless `settings` say otherwise."""

    command, folder = [sys.executable, ROOT / "manage.py"], ROOT

    def __init__(self, data, **settings):
        self.data = data
        own = ("CAPTIONWATCH_", "AWS_", "DATABASE_URL", "REDIS_URL")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(own)}
        self.environment |= {"CAPTIONWATCH_DATA": str(data)} | settings

    @classmethod
    def on(cls, kind, data):
        return cls(data, **(services.database(data) | services.bucket(data) if kind == "postgresql" else {}))

    @classmethod
    def of_first_release(cls, data):
        """The data folder that the first release left after a little of everything was done with it."""
        return cls._stored("site-0002.tar.gz", data)

    @classmethod
    def of_second_release(cls, data):
        """The same in release 0.2.0, which added a token, a list, three videos, and an active and a paused webhook."""
        return cls._stored("site-0.2.0.tar.gz", data)

    @classmethod
    def _stored(cls, name, data):
        with tarfile.open(STORED / name) as tar:
            tar.extractall(data, filter="tar")
        return cls(data)

    def start(self, *arguments, **options):
        command = [*self.command, *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, cwd=self.folder, text=True, **options)

    @contextmanager
    def running(self, *arguments):
        with self.start(*arguments, stdout=subprocess.PIPE) as process:
            try:
                yield process
            finally:
                process.terminate()

    @contextmanager
    def serving(self, workers=1):
        """Gives the address of a site that has no person yet, and notes its `setup_path`."""
        with self.running("serve", "--port", 0, "--workers", workers) as process:
            link = next(found for line in process.stdout if (found := re.search(r"(http://\S+)(/setup/\S+)", line)))
            self.setup_path = link[2]
            yield link[1]

    def _finish(self, arguments):
        with self.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            try:
                return *process.communicate(timeout=300), process.returncode
            finally:
                process.kill()

    def run(self, *arguments):
        output, errors, status = self._finish(arguments)
        assert status == 0, errors
        return output

    def refuse(self, *arguments):
        """The message of a command that must fail."""
        _, errors, status = self._finish(arguments)
        assert status == 1, errors
        assert "Traceback" not in errors
        return errors

    def call(self, function, *arguments):
        """Runs a function of the tests inside this site, and gives its result."""
        return json.loads(self.run(*calling(function, *arguments)))


def calling(function, *arguments):
    call = f"from {function.__module__} import {function.__name__} as f; import json; "
    return "shell", "--no-imports", "--command", f"{call}print(json.dumps(f(*{arguments!r}), default=str))"


def first_backup(folder):
    """That same site, in the first format of backups."""
    return _unpack("backup-1.tar.gz", folder / "first.tar")


def second_backup(folder):
    """The site of the second release, as that release backed it up."""
    return _unpack("backup-0.2.0.tar.gz", folder / "second.tar")


def _unpack(name, path):
    path.write_bytes(gzip.decompress((STORED / name).read_bytes()))
    return path
