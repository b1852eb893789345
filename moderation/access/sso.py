"""Asks the OpenID Connect provider who someone is. Authlib checks the state, the nonce and the ID token."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import DjangoIntegration, DjangoOAuth2App
from django.conf import settings
from django.contrib.auth.backends import BaseBackend
from django.http import HttpRequest
from joserfc.errors import JoseError
from requests import RequestException

from moderation.access.receiving.bodies import is_storable
from moderation.models import Role, User
from moderation.services.people import Identity
from moderation.settings.sso import Provider

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 5  # To connect, and for each read. A person is waiting.
LONGEST_SUBJECT = 255  # Characters, by OpenID Connect Core, section 2.
NAME_CLAIMS = ("preferred_username", "email", "name", "sub")
# What Authlib raises for an answer that is refused or malformed.
BAD_ANSWER = (AuthlibBaseError, JoseError, AttributeError, KeyError, RuntimeError, TypeError, ValueError)

_attempts = DjangoIntegration("sso")  # Keeps each unfinished sign-in in the browser's session, by its state.


class Failure(Exception):
    """The provider did not say who this is. `code` chooses the message for the person."""

    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.code = code


class Backend(BaseBackend):
    """A session from single sign-on is valid only while the site uses that provider, and the user has a group."""

    def get_user(self, user_id: int) -> User | None:
        if not settings.OIDC:
            return None
        return User.people.with_access().filter(pk=user_id, issuer=settings.OIDC.issuer).first()


def begin(request: HttpRequest, provider: Provider, callback: str, next_page: str, ask_again: bool) -> str:
    """The provider's address to send the browser to. With `ask_again`, the provider must not use its own session."""
    with _contacting(request, provider) as client:
        attempt = client.create_authorization_url(callback, **({"prompt": "login"} if ask_again else {}))
    client.save_authorize_data(request, redirect_uri=callback, next_page=next_page, **attempt)
    return str(attempt["url"])


def next_page_of(request: HttpRequest) -> str | None:
    """What `begin` was given for the sign-in that this request completes. None if this browser has no such sign-in."""
    attempt = _attempts.get_state_data(request.session, request.GET.get("state"))
    return attempt["next_page"] if attempt else None


def complete(request: HttpRequest, provider: Provider) -> Identity:
    if request.GET.get("error") == "access_denied":
        raise Failure("denied")
    with _contacting(request, provider) as client:
        token = client.authorize_access_token(request)
        if "id_token" not in token:
            raise ValueError("The provider sent no ID token.")
        claims = token["userinfo"]
        subject = claims["sub"]
        if not (isinstance(subject, str) and 0 < len(subject) <= LONGEST_SUBJECT and is_storable(subject)):
            raise ValueError("The ID token's sub is not valid.")
        if _claim(claims, provider.groups_claim) is None and "userinfo_endpoint" in client.server_metadata:
            claims = client.userinfo(token=token) | claims
    name = next(claims[key] for key in NAME_CLAIMS if claims.get(key) and isinstance(claims[key], str))
    groups = _groups(claims, provider.groups_claim)
    role = max((Role[key] for key, mapped in provider.groups.items() if mapped & groups), default=None)
    if role is None:
        logger.warning("%r is in no mapped group. The claim %r has: %r", name, provider.groups_claim, sorted(groups))
    return Identity(provider.issuer, subject, name, role, sorted(groups & set().union(*provider.groups.values())))


@contextmanager
def _contacting(request: HttpRequest, provider: Provider) -> Iterator[DjangoOAuth2App]:
    """Gives up the request's slot meanwhile, so that a slow provider delays no other page.

    Each request has a new client. So it sees the provider's current keys, and learns whether the provider is down.
    """
    client = DjangoOAuth2App(
        _attempts,
        client_id=provider.client_id,
        client_secret=provider.client_secret,
        issuer=provider.issuer,
        server_metadata_url=provider.issuer.removesuffix("/") + "/.well-known/openid-configuration",
        client_kwargs={"scope": provider.scopes, "code_challenge_method": "S256", "default_timeout": TIMEOUT_SECONDS},
    )
    slot = request.META.get("captionwatch.slot")
    request.session.keys()  # Loads the session while the request still has its database connection.
    try:
        with slot.released() if slot else nullcontext():
            yield client
    except (RequestException, *BAD_ANSWER) as error:
        logger.warning("Single sign-on with %s failed: %.500r", provider.issuer, f"{type(error).__name__}: {error}")
        raise Failure("unreachable" if isinstance(error, RequestException) else "invalid") from None


def _claim(claims: Mapping[str, Any], name: str) -> object:
    """A name with dots is that of a claim, such as a URL, or else a path, such as realm_access.roles."""
    if name in claims:
        return claims[name]
    outer, _, rest = name.partition(".")
    return _claim(claims[outer], rest) if isinstance(claims.get(outer), dict) else None


def _groups(claims: Mapping[str, Any], name: str) -> set[str]:
    value = _claim(claims, name)
    return {group for group in (value if isinstance(value, list) else [value]) if isinstance(group, str)}
