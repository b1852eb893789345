import os
import tempfile

import django

from tests.helpers import services
from tests.helpers.limiting import limit  # noqa: F401

# On import, because the conftest files below this one import models. The folder is removed at exit.
DATA = tempfile.TemporaryDirectory(prefix="captionwatch-")
# A developer's own settings must not lead the tests to a real site, whose Redis they would empty.
for name in list(os.environ):
    if name.startswith(("CAPTIONWATCH_", "AWS_")) or name in ("DATABASE_URL", "REDIS_URL"):
        del os.environ[name]
os.environ["CAPTIONWATCH_DATA"] = DATA.name
os.environ.update(services.for_site(DATA.name))
os.environ["DJANGO_SETTINGS_MODULE"] = "moderation.settings"
# Playwright keeps an event loop in the main thread, which Django would take for asynchronous code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
django.setup()


def pytest_xdist_setupnodes():
    """With this variable, a worker would load the settings before this file, and share our data folder and Redis."""
    del os.environ["DJANGO_SETTINGS_MODULE"]
