"""How much is read at once, and the limits on a video."""

import os

from django.core.exceptions import ImproperlyConfigured

from captions.limits import limits
from captions.process.cores import usable_cores

_workers = os.environ.get("CAPTIONWATCH_WORKERS") or str(usable_cores())
if not _workers.isdecimal():
    raise ImproperlyConfigured(f"CAPTIONWATCH_WORKERS must be a whole number, not {_workers!r}.")
SCAN_WORKERS = int(_workers)
try:
    MAX_UPLOAD_BYTES = limits().upload_bytes
except ValueError as _fault:
    raise ImproperlyConfigured(str(_fault)) from None

RQ = {"COMMIT_MODE": "auto", "WORKER_CLASS": "moderation.operations.worker.Worker"}
QUEUES = ("scans", "films", "fetches", "matching", "copies", "pictures", "previews", "low_priority")
