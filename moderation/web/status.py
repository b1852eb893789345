"""How the site is doing, as every page shows it. Each value is looked up only if a page asks for it."""

from functools import cached_property

from django.http import HttpRequest

from moderation.models import KeywordList, Site, State, Term, Video
from moderation.queues import Job, live_workers
from moderation.services import detecting


class Status:
    @cached_property
    def to_review(self) -> int:
        return Video.objects.filter(state=State.REVIEW).count()

    @cached_property
    def escalated(self) -> int:
        return Video.objects.filter(state=State.ESCALATED).count()

    @cached_property
    def waiting(self) -> int:
        return Video.objects.filter(state=State.WAITING).count()

    @cached_property
    def rematching(self) -> int:
        return detecting.outdated().count()

    @cached_property
    def revision(self) -> int:
        return Site.objects.get().revision

    @cached_property
    def has_keywords(self) -> bool:
        return Term.objects.filter(keyword_list__in=KeywordList.objects.filter(active=True)).exists()

    @cached_property
    def has_reader(self) -> bool:
        return any(worker.job == Job.scans.name for worker in live_workers())


def context(request: HttpRequest) -> dict[str, Status]:
    return {"status": Status()}
