"""A real OpenID Connect provider on loopback."""

from contextlib import contextmanager

import pytest
from authlib.oauth2 import OAuth2Request
from oidc_provider_mock import run_server_in_thread
from oidc_provider_mock._app import OpenIDCode

from tests.helpers.calling import session


class Provider:
    def __init__(self, server):
        self.server = server
        self.issuer = f"http://localhost:{server.server_port}"
        self.variables = {
            "CAPTIONWATCH_OIDC_ISSUER": self.issuer,
            "CAPTIONWATCH_OIDC_CLIENT_ID": "captionwatch",
            "CAPTIONWATCH_OIDC_CLIENT_SECRET": "$a secret",
            "CAPTIONWATCH_OIDC_ADMIN_GROUPS": "leads",
            "CAPTIONWATCH_OIDC_MODERATOR_GROUPS": "day shift, 夜班",
            "CAPTIONWATCH_OIDC_UPLOADER_GROUPS": "partners",
            "no_proxy": "localhost,127.0.0.1",
        }

    def set_claims(self, subject, **claims):
        assert session().put(f"{self.issuer}/users/{subject}", json=claims).ok

    def answer(self, address, **form):
        """Sends the provider's sign-in form, and returns the address that the browser is sent to."""
        answer = session().post(address, form, allow_redirects=False)
        assert answer.is_redirect, answer.text
        return answer.headers["Location"]


def _adapt_to_authlib(patch):
    """The provider's last release for Python 3.11 uses names that Authlib 1.10 has replaced."""

    def config(grant):
        return grant.get_jwt_config(None)

    patch.setattr(OAuth2Request, "data", property(lambda self: self.payload.data), raising=False)
    patch.setattr(OAuth2Request, "redirect_uri", property(lambda self: self.payload.redirect_uri), raising=False)
    patch.setattr(OpenIDCode, "get_client_claims", lambda self, client: {"iss": config(self)["iss"]})
    patch.setattr(OpenIDCode, "resolve_client_private_key", lambda self, client: config(self)["key"])


@contextmanager
def providing():
    with pytest.MonkeyPatch.context() as patch, run_server_in_thread(require_nonce=True) as server:
        _adapt_to_authlib(patch)
        yield Provider(server)
