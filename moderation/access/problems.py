"""Why a request could not be served, in words that its sender can act on."""

import errno
import logging
import sqlite3

from django.db import IntegrityError, InterfaceError, OperationalError
from django.utils.translation import gettext as _

logger = logging.getLogger(__name__)

POSTGRESQL_DISK_FULL = "53100"


class Problem(Exception):
    """`code` is for programs, and `detail` for people."""

    def __init__(self, status: int, code: str, detail: str) -> None:
        super().__init__(detail)
        self.status, self.code, self.detail = status, code, detail


def explain(error: Exception) -> Problem | None:
    """None for an error that is a fault of ours."""
    if isinstance(error, Problem):
        return error
    if _disk_full(error):
        logger.error("The disk is full: %s", error)
        return Problem(507, "no_space", _("The server's disk is full. Nothing was saved."))
    if isinstance(error, IntegrityError):  # Two people took one name at once, or used a row while it was deleted.
        logger.warning("A request lost a race: %s", str(error).partition("\n")[0])  # The rest may quote a secret.
        return Problem(409, "conflict", _("Someone changed the same thing just then. Nothing was saved. Try again."))
    if isinstance(error, OperationalError | InterfaceError) or getattr(error, "errno", None) == errno.EIO:
        logger.error("A request met an error: %s", error)
        return Problem(503, "unavailable", _("The database or the storage does not answer. Try again later."))
    return None


def _disk_full(error: Exception) -> bool:
    if isinstance(error, OperationalError):
        cause = error.__cause__
        on_sqlite = getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
        return on_sqlite or getattr(cause, "sqlstate", None) == POSTGRESQL_DISK_FULL
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
