"""How the site is doing, as every page shows it. Each value is looked up only if a page asks for it."""

from functools import cached_property

from django.http import HttpRequest

from moderation import webhooks
from moderation.models import Site, SpotCheck, State, Video
from moderation.queues import Job
from moderation.services.matching import rematching
from moderation.services.terms.rules import active_terms


class Status:
    @cached_property
    def to_review(self) -> int:
        return Video.objects.filter(state=State.REVIEW).count()

    @cached_property
    def escalated(self) -> int:
        return Video.objects.filter(state=State.ESCALATED).count()

    @cached_property
    def disputes(self) -> int:
        return SpotCheck.disputes().count()

    @cached_property
    def waiting(self) -> int:
        return Video.objects.filter(state=State.WAITING).count()

    @cached_property
    def unchecked(self) -> int:
        return Video.objects.filter(state=State.UNCHECKED).count()

    @cached_property
    def rematching(self) -> int:
        return rematching.outdated(self.revision).count()

    @cached_property
    def site(self) -> Site:
        return Site.objects.get()

    @property
    def revision(self) -> int:
        return self.site.revision

    @cached_property
    def has_keywords(self) -> bool:
        return active_terms().exists()

    @cached_property
    def webhooks_paused_by_restore(self) -> bool:
        return webhooks.paused_by_restore().exists()

    @cached_property
    def has_reader(self) -> bool:
        return Job.scans.has_worker


def context(request: HttpRequest) -> dict[str, Status]:
    return {"status": Status()}
