"""Lets a token in, before anything of the request's body is read."""

from django.http import HttpRequest
from ninja.security import HttpBearer

from moderation.access import tokens
from moderation.access.problems import Problem
from moderation.access.receiving import bodies
from moderation.models import Role, User


class Call(HttpRequest):
    """A request whose token has passed the check of its role."""

    auth: User


class Bearer(HttpBearer):
    """Opens an operation to a role and those above it. `max_bytes` is room for a file."""

    def __init__(self, role: Role, max_bytes: int = 0) -> None:
        super().__init__()
        self.role, self.max_bytes = role, max_bytes

    def __call__(self, request: HttpRequest) -> User:
        user = self.admit(request)
        bodies.receive(request, self.max_bytes)
        return user

    def admit(self, request: HttpRequest) -> User:
        user: User | None = super().__call__(request)
        if not user:
            raise Problem(401, "unauthorized", "Send a token that is in force, as 'Authorization: Bearer TOKEN'.")
        if user.role < self.role:
            raise Problem(403, "forbidden", f"This needs a token with the role {self.role.name.lower()} or above.")
        return user

    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        return tokens.holder(token.strip())


UPLOADER, MODERATOR, ADMIN = Bearer(Role.UPLOADER), Bearer(Role.MODERATOR), Bearer(Role.ADMIN)
