"""Django's settings, fed by the environment. docs/running.md lists the variables."""

from moderation.settings.backends import *  # noqa: F403
from moderation.settings.base import *  # noqa: F403
from moderation.settings.security import *  # noqa: F403
from moderation.settings.web import *  # noqa: F403
from moderation.settings.work import *  # noqa: F403
