"""Who posted a video, and what else they have posted."""

from typing import NamedTuple

from django import template
from django.utils.translation import gettext_lazy as _

from moderation.models import State, Upload, Video

register = template.Library()
POST_HEADINGS = [_("Reference"), _("Account"), _("Title"), _("Link to the post")]
SHOWN_POSTS = 5
SEARCHED_UPLOADS = 100  # The newest. The same bytes can be sent a million times.


class ShownPost(NamedTuple):
    upload: Upload
    violations: int  # Other videos of the account.


@register.simple_tag
def posts_of(video: Video) -> list[ShownPost]:
    """The uploads of which the platform has told us anything, newest first and each once."""
    uploads = video.uploads.exclude(reference="", account="", title="", link="").order_by("-pk")[:SEARCHED_UPLOADS]
    distinct = {tuple(upload.post.values()): upload for upload in uploads}
    return [ShownPost(upload, _violations(upload.account, video)) for upload in list(distinct.values())[:SHOWN_POSTS]]


def _violations(account: str, video: Video) -> int:
    """Those that have been deleted since count too."""
    if not account:
        return 0
    uploads = Upload.objects.filter(account=account)
    stored = uploads.filter(video__state=State.VIOLATION).values_list("video__sha256", flat=True)
    deleted = uploads.filter(outcome=State.VIOLATION).values_list("sha256", flat=True)
    return stored.exclude(video=video).union(deleted.exclude(sha256=video.sha256)).count()
