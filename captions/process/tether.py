"""Starts a process that cannot outlive this one, even if this one is killed."""

import fcntl
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import Any


class Tethered(subprocess.Popen[bytes]):
    """The child holds one end of a pipe, and the kernel kills it when ours closes.

    That needs no help from the child, so it works on Redis, and on a decoder that is stuck or stopped. With `family`,
    the child leads a process group, and its own children go with it.
    """

    def __init__(self, command: Sequence[str], keep: Sequence[int] = (), family: bool = False, **options: Any) -> None:
        theirs, ours = os.pipe()
        self._tether = os.fdopen(ours, "wb", buffering=0)

        def arm() -> None:
            """In the child, while it still has a copy of our end, so that there is no moment in which to miss it."""
            fcntl.fcntl(theirs, fcntl.F_SETOWN, -os.getpid() if family else os.getpid())
            if sys.platform == "linux":  # Elsewhere the signal is SIGIO, which a program must ask for.
                fcntl.fcntl(theirs, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(theirs, fcntl.F_SETFL, os.O_ASYNC)

        with os.fdopen(theirs, "rb", buffering=0):
            options |= {"process_group": 0 if family else None, "preexec_fn": arm}
            super().__init__(command, stdin=subprocess.DEVNULL, pass_fds=[theirs, *keep], **options)

    def end(self) -> int:
        """Kills whatever is left, and returns the child's exit status."""
        self.kill()
        self._tether.close()
        return self.wait()
