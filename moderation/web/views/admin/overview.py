"""How the site is doing, and its settings."""

from contextlib import suppress

from django.contrib import messages
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from redis import RedisError

from moderation.access.problems import Problem
from moderation.access.roles import Request
from moderation.api import auth, errors
from moderation.models import Scan, ScanStatus, SecondLook, Site
from moderation.operations import metrics
from moderation.queues import live_workers, redis
from moderation.services.measuring import deadlines
from moderation.web.admin import charts
from moderation.web.forms.site import SiteForm
from moderation.web.status import Status


def page(request: Request) -> HttpResponse:
    ages, oldest = charts.backlog()
    days, terms, moderators = charts.days(), charts.top_terms(), charts.moderators()
    running = (kind.objects.filter(status=ScanStatus.SCANNING).select_related("video") for kind in (Scan, SecondLook))
    scans = {task.worker: task for tasks in running for task in tasks}
    context = {
        "ages": ages,
        "oldest": oldest,
        "overdue": deadlines.count(),
        "fullest_age": max(count for label, count in ages),
        "days": days,
        "busiest_day": max(max(day.scanned, day.flagged) for day in days),
        "terms": terms,
        "moderators": moderators,
        "workers": [(worker, scans.get(worker.name)) for worker in live_workers()] if request.user.is_admin else [],
    }
    return render(request, "overview.html", context)


def status(request: Request) -> HttpResponse:
    """The counts and warnings of every page's frame, for pages that do not reload themselves."""
    return render(request, "base.html")


def health(request: HttpRequest) -> HttpResponse:
    checks = {"database": False, "queue": False, "worker": Status().has_reader}
    with suppress(DatabaseError):
        checks["database"] = Site.objects.exists()
    with suppress(RedisError):
        checks["queue"] = bool(redis().ping())
    return JsonResponse(checks, status=200 if all(checks.values()) else 503)


def prometheus(request: HttpRequest) -> HttpResponse:
    try:
        auth.MODERATOR.admit(request)
    except Problem as problem:
        return errors.respond(problem)
    return HttpResponse(generate_latest(metrics.Figures()), CONTENT_TYPE_LATEST)


def site_settings(request: Request) -> HttpResponse:
    form = SiteForm(request.POST if request.method == "POST" else None, instance=Site.objects.get())
    if form.submit(lambda: form.store(request.user)):
        messages.success(request, _("Saved."))
        return redirect("settings")
    return render(request, "form.html", {"form": form, "title": _("Settings")})
