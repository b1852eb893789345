"""A moderator's request to have a video read again, and the methods that they can choose from."""

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from moderation.models import Action, AuditEntry, Scan, User, Video
from moderation.services import scanning

METHODS = {
    "song": _("Finds lines by their edges, and separates the letters by colour"),
    "huang": _("Finds lines by their texture, with an SVM"),
    "jung": _("Finds lines by the directions of their strokes, with a small network"),
}


@transaction.atomic
def request(user: User, video: Video, method: str) -> None:
    """Without a method, the scan is done again, thoroughly."""
    if method:
        scanning.look_again(video, method)
    else:
        scanning.requeue(Scan.objects.filter(video=video), thorough=True)
    AuditEntry.record(user, Action.READ_AGAIN, video, method=method)
