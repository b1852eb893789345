from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from moderation.access.receiving.metering import metered
from moderation.operations.webserver.slots import with_slots

application = with_slots(metered(get_wsgi_application()))
# Django would leave this to each process's first request. Done before the fork, it is paid for once and shared.
import_module(settings.ROOT_URLCONF)
