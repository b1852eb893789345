"""What django-axes needs of us to stop the guessing of passwords, and the way to lift a lockout."""

from ipaddress import IPv6Address, IPv6Network, ip_address

from axes.models import AccessAttempt
from django.conf import settings
from django.db import transaction
from django.db.models import Sum
from django.http import HttpRequest
from django.utils import timezone

from moderation.models import Action, AuditEntry, User


def client_address(request: HttpRequest) -> str | None:
    """Each proxy of ours appends the address that it saw. Whatever stands before those, the client made up."""
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), request.META.get("REMOTE_ADDR", "")]
    try:
        address = ip_address(hops[-1 - settings.PROXIES].strip())
    except (IndexError, ValueError):
        return request.META.get("REMOTE_ADDR") or None
    if isinstance(address, IPv6Address):  # One subscriber has a whole /64.
        return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False).network_address)
    return str(address)


def locked_names() -> set[str]:
    recent = AccessAttempt.objects.filter(attempt_time__gte=timezone.now() - settings.AXES_COOLOFF_TIME)
    sources = recent.values("username", "ip_address").annotate(failures=Sum("failures_since_start"))
    return {source["username"] for source in sources.filter(failures__gte=settings.AXES_FAILURE_LIMIT)}


@transaction.atomic
def unlock(by: User | None, user: User) -> None:
    if lift(user):
        AuditEntry.record(by, Action.UNLOCKED, user)


def lift(user: User) -> bool:
    """Forgets the user's wrong passwords, and returns whether there were any."""
    return AccessAttempt.objects.filter(username=user.username).delete()[0] > 0
