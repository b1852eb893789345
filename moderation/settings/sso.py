"""Reads and checks the variables of single sign-on. docs/single-sign-on.md lists them."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

PREFIX = "CAPTIONWATCH_OIDC_"
REQUIRED = ("ISSUER", "CLIENT_ID", "CLIENT_SECRET")
GROUP_LISTS = ("ADMIN_GROUPS", "MODERATOR_GROUPS", "UPLOADER_GROUPS")
OPTIONAL = ("GROUPS_CLAIM", "SCOPES", "NAME")
LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Provider:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    groups: dict[str, set[str]]  # By the name of the role, such as "ADMIN".
    groups_claim: str
    scopes: str
    name: str


def read_provider() -> Provider | None:
    """None if no variable is set. It contacts nobody, so the site starts while the provider is down."""
    values = {
        name.removeprefix(PREFIX): value.strip()
        for name, value in os.environ.items()
        if name.startswith(PREFIX) and value.strip()
    }
    if not values:
        return None
    known = (*REQUIRED, *GROUP_LISTS, *OPTIONAL)
    for name in values:
        if name not in known:
            raise ImproperlyConfigured(f"{PREFIX}{name} is unknown. After {PREFIX} comes one of: {', '.join(known)}.")
    for name in REQUIRED:
        if name not in values:
            raise ImproperlyConfigured(f"Single sign-on needs {PREFIX}{name}.")
    if not _is_issuer(values["ISSUER"]):
        raise ImproperlyConfigured(
            f"{PREFIX}ISSUER must be an https address, such as https://id.example.com/realms/staff, without a query "
            "or /.well-known/. Only localhost may use http."
        )
    groups = {name.removesuffix("_GROUPS"): _names(values.get(name, "")) for name in GROUP_LISTS}
    if not any(groups.values()):
        raise ImproperlyConfigured(f"Single sign-on needs a group in {' or '.join(PREFIX + n for n in GROUP_LISTS)}.")
    scopes = values.get("SCOPES", "openid profile email")
    if "openid" not in scopes.split():
        raise ImproperlyConfigured(f"{PREFIX}SCOPES must include openid. Separate the scopes with spaces.")
    return Provider(
        issuer=values["ISSUER"],
        client_id=values["CLIENT_ID"],
        client_secret=values["CLIENT_SECRET"],
        groups=groups,
        groups_claim=values.get("GROUPS_CLAIM", "groups"),
        scopes=scopes,
        name=values.get("NAME", ""),
    )


def _names(text: str) -> set[str]:
    return {name.strip() for name in text.split(",")} - {""}


def _is_issuer(address: str) -> bool:
    try:
        url = urlsplit(address)
        has_host = bool(url.hostname) and url.port != 0  # Reading the port checks it.
    except ValueError:
        return False
    is_private = url.scheme == "https" or (url.scheme == "http" and url.hostname in LOOPBACK)
    return has_host and is_private and not (url.query or url.fragment or url.username or "/.well-known/" in url.path)
