"""A moderator's request to have a video read again, and the methods that they can choose from."""

from django.db import transaction
from django.utils.translation import gettext_lazy as _

from moderation.models import Action, AuditEntry, Scan, ScanStatus, User, Video
from moderation.services.scans import scanning

METHODS = {
    "song": _("Finds lines by their edges, and separates the letters by colour"),
    "huang": _("Finds lines by their texture, with an SVM"),
    "jung": _("Finds lines by the directions of their strokes, with a small network"),
}
EVERY_WAY = "all"


@transaction.atomic
def request(user: User, video: Video, method: str) -> None:
    """Without a method, the scan is done again, thoroughly. EVERY_WAY asks for each reading that is still missing."""
    for chosen in missing(video) if method == EVERY_WAY else [method]:
        if chosen:
            scanning.look_again(video, chosen)
        else:
            scanning.requeue(Scan.objects.filter(video=video), thorough=True)
    AuditEntry.record(user, Action.READ_AGAIN, video, method=method)


def missing(video: Video) -> list[str]:
    """The methods that are neither complete nor under way. The empty one is the thorough scan."""
    covered = {look.method for look in video.looks.all() if look.pending or look.status == ScanStatus.COMPLETE}
    if video.scan.pending or (video.scan.thorough and video.scan.status == ScanStatus.COMPLETE):
        covered.add("")
    return [method for method in ("", *METHODS) if method not in covered]
