import os
import tempfile

import django

# On import, because the conftest files below this one import models. The folder is removed at exit.
DATA = tempfile.TemporaryDirectory(prefix="captionwatch-")
os.environ["CAPTIONWATCH_DATA"] = DATA.name
os.environ["DJANGO_SETTINGS_MODULE"] = "moderation.settings"
# Playwright keeps an event loop in the main thread, which Django would take for asynchronous code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"
django.setup()
