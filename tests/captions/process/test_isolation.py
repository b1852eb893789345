"""A child that misbehaves costs only its own call."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from captions import VideoError
from captions.errors import Crashed
from captions.process.isolation import isolated
from tests.helpers import misbehaving


def parent_of(call, **environment):
    program = (
        "from captions.process.isolation import isolated; from tests.helpers.misbehaving import *; "
        f"print(isolated({call}))"
    )
    options = {"cwd": Path(__file__).parents[3], "env": os.environ | environment, "start_new_session": True}
    return subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True, **options)


def test_one_child_answers_call_after_call_even_if_it_raises():
    first = isolated(os.getpid)
    with pytest.raises(VideoError, match="No picture"):
        isolated(misbehaving.refuse)
    with pytest.raises(Crashed, match="KeyError"):
        isolated(misbehaving.slip)
    assert isolated(os.getpid) == first != os.getpid()


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (misbehaving.crash, r"crashed \(Segmentation fault\)"),
        (misbehaving.spin, "hung for 1 s"),
        (misbehaving.deadlock, "hung for 1 s"),
        pytest.param(misbehaving.poll, "hung for 1 s", marks=pytest.mark.full),
        (misbehaving.eat, "more than its 256 MiB"),
    ],
)
def test_a_bad_call_fails_with_the_reason_and_the_next_one_works(limit, function, reason):
    limit(stall_seconds=30 if function is misbehaving.eat else 1, memory_bytes=2**28)
    with pytest.raises(Crashed, match=f"{reason}.* in 3 tries"):
        isolated(function)
    assert isolated(abs, -1) == 1
    assert sum("captions.process.isolation" in " ".join(child.cmdline()) for child in psutil.Process().children()) == 1


@pytest.mark.parametrize(("name", "times"), [("SIGKILL", 6), ("SIGSEGV", 2), ("SIGSTOP", 1)])
def test_a_call_survives_bad_luck(limit, tmp_path, name, times):
    limit(stall_seconds=1)
    assert isolated(misbehaving.suffer, name, times, tmp_path / "tally") == "done"


def test_a_call_that_is_killed_every_time_ends(tmp_path):
    with pytest.raises(Crashed, match="killed"):
        isolated(misbehaving.suffer, "SIGKILL", 99, tmp_path / "tally")


def test_slow_but_steady_work_is_no_hang_and_reports_its_share(limit):
    limit(stall_seconds=1)
    child, seen = isolated(os.getpid), []
    assert isolated(misbehaving.plod, 8, 0.2, watch=seen.append) == child
    assert seen == sorted(seen)
    assert seen[-1].share > 0.8
    assert seen[-1].seconds > 1


def test_a_child_that_gets_hardly_any_time_is_not_hung(limit):
    limit(stall_seconds=1)
    child = psutil.Process(isolated(os.getpid))
    hog = psutil.Popen([sys.executable, "-c", "while True: pass"])
    try:
        for process in (child, hog):
            process.cpu_affinity(child.cpu_affinity()[:1])
        child.nice(19)
        assert isolated(misbehaving.plod, 1, 0.04) == child.pid
    finally:
        hog.kill()
        hog.wait()


def test_suspending_parent_and_child_together_is_no_hang():
    with parent_of("plod, 5, 0.2", CAPTIONWATCH_MAX_STALL_SECONDS="1") as parent:
        while not (children := psutil.Process(parent.pid).children()):
            time.sleep(0.02)
        time.sleep(0.3)
        os.killpg(parent.pid, signal.SIGSTOP)
        time.sleep(2)
        os.killpg(parent.pid, signal.SIGCONT)
        assert int(parent.stdout.read()) == children[0].pid


def test_the_watcher_can_end_a_call():
    child = isolated(os.getpid)
    with pytest.raises(ZeroDivisionError):
        isolated(misbehaving.spin, watch=lambda progress: 1 / 0)
    assert not psutil.pid_exists(child)


def test_a_child_stuck_in_native_code_dies_with_its_parent():
    with parent_of("hold_the_interpreter") as parent:
        assert parent.stdout.readline()
        parent.kill()
        # The child shares this pipe, so it closes only when both are gone.
        assert parent.communicate(timeout=60)[0] == ""
