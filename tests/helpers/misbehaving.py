"""What a decoder may do, for a child to run."""

import ctypes
import os
import signal
import threading
import time
from pathlib import Path

from captions import VideoError
from captions.process.isolation import pulse


def crash(*arguments):
    ctypes.string_at(0)


def spin():
    while True:
        pass


def deadlock():
    threading.Event().wait()


def poll():
    while True:
        time.sleep(0.01)


def eat():
    _ = b"x" * 2**29
    deadlock()


def refuse():
    raise VideoError("No picture.")


def slip():
    return {}["missing"]


def plod(steps, cpu_seconds):
    """Works in a thread, as decoding does, and says so after each step."""

    def work():
        for step in range(steps):
            end = time.thread_time() + cpu_seconds
            while time.thread_time() < end:
                pass
            pulse((step + 1) / steps)

    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    return os.getpid()


def suffer(signal_name, times, tally):
    """Gets the signal on each of the first few tries."""
    with Path(tally).open("a") as file:
        file.write("|")
    if len(Path(tally).read_text()) <= times:
        os.kill(os.getpid(), signal.Signals[signal_name])
    return "done"


def hold_the_interpreter():
    print(os.getpid(), flush=True)
    ctypes.PyDLL(None).pause()


def thread_pools():
    """The sizes of the thread pools of OpenCV, ONNX Runtime and BLAS."""
    import cv2
    from threadpoolctl import threadpool_info

    from captions import models
    from captions.video.pictures import picture  # noqa: F401

    onnx = models.session(models.SCOUT).get_session_options().intra_op_num_threads
    return {cv2.getNumThreads(), onnx, *(pool["num_threads"] for pool in threadpool_info())}
