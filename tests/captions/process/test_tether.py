"""A tethered process never outlives its parent."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from captions.process.tether import Tethered


def parent(program):
    command = [sys.executable, "-c", f"import fcntl, os; from captions.process.tether import Tethered; {program}"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[3])


def test_no_python_runs_between_fork_and_exec():
    # Python calls these hooks only for a `preexec_fn`, which can deadlock if another thread holds a lock.
    process = parent("os.register_at_fork(before=lambda: print('unsafe')); print(Tethered(['true']).wait())")
    assert process.communicate(timeout=60)[0] == "0\n"


def test_the_command_gets_its_arguments_unchanged_and_no_input():
    with Tethered(["sh", "-c", 'cat; echo "$0"; exit 3', "a  $b *"], stdout=subprocess.PIPE) as child:
        assert (child.communicate()[0], child.end()) == (b"a  $b *\n", 3)


def test_the_command_never_starts_if_the_parent_dies_while_starting_it():
    process = parent("fcntl.fcntl = lambda *_: os._exit(0); Tethered(['echo', 'started'])")
    assert process.communicate(timeout=60)[0] == ""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can kill a program that does not ask for it")
def test_a_family_dies_with_its_parent():
    process = parent("Tethered(['sh', '-c', 'sleep 100 & echo started; wait'], family=True).wait()")
    assert process.stdout.readline() == "started\n"
    os.kill(process.pid, signal.SIGKILL)
    # The grandchild shares this pipe, so it closes only when all are gone.
    assert process.communicate(timeout=60)[0] == ""
