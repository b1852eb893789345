"""Starts a process that cannot outlive this one, even if this one is killed."""

import fcntl
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

# The command starts only after a line on standard input, so it never runs if we die before the pipe is set up.
WAIT_THEN_RUN = ("/bin/sh", "-c", 'read -r line && exec "$@" </dev/null', "sh")


class Tethered(subprocess.Popen[bytes]):
    """The child holds one end of a pipe, and Linux kills it when ours closes.

    That needs no help from the child, so it works on Redis, and on a decoder that is stuck or stopped. With `family`,
    the child leads a process group, and its own children go with it.
    """

    def __init__(self, command: Sequence[str], keep: Sequence[int] = (), family: bool = False, **options: Any) -> None:
        theirs, ours = os.pipe()
        self._tether = os.fdopen(ours, "wb", buffering=0)
        options |= {"process_group": 0 if family else None, "pass_fds": [theirs, *keep]}
        gate, opener = os.pipe()
        with os.fdopen(theirs, "rb"), os.fdopen(gate, "rb"), os.fdopen(opener, "wb", buffering=0) as start:
            super().__init__([*WAIT_THEN_RUN, *command], stdin=gate, **options)
            # These settings belong to the pipe's end, which we share with the child, so no `preexec_fn` is needed.
            fcntl.fcntl(theirs, fcntl.F_SETOWN, -self.pid if family else self.pid)
            if sys.platform == "linux":  # Elsewhere the signal is SIGIO, which a program must ask for.
                fcntl.fcntl(theirs, fcntl.F_SETSIG, signal.SIGKILL)
            fcntl.fcntl(theirs, fcntl.F_SETFL, os.O_ASYNC)
            start.write(b"\n")

    def end(self) -> int:
        """Kills whatever is left, and returns the child's exit status."""
        self.kill()
        self._tether.close()
        return self.wait()
