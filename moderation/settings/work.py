"""How much is read at once, and the limits on a video."""

from captions.cores import usable_cores
from moderation.settings.base import env

SCAN_WORKERS: int = env.int("CAPTIONWATCH_WORKERS", default=usable_cores())
MAX_UPLOAD_BYTES: int = env.int("CAPTIONWATCH_MAX_UPLOAD_BYTES", default=8 * 2**30)

QUEUES = ("scans", "matching", "pictures", "previews")
