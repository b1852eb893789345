"""The four networks: where their files are, and how each is loaded and fed."""

from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

DETECTOR = Path(__file__).with_name("detector.onnx")
RECOGNISER = Path(__file__).with_name("recogniser.onnx")
SCOUT = Path(__file__).with_name("scout.onnx")
HANGUL = Path(__file__).with_name("hangul.onnx")
TAP_NAMES = ("p2o.pd_op.add.51.0", "p2o.pd_op.add.64.0")
LINE_HEIGHT = 48  # Pixels of a line as the recogniser takes it.

_loading = Lock()


@cache
def _load(path: Path) -> Any:
    options = onnxruntime.SessionOptions()
    # The inputs are small, so cores are better spent on other videos and on decoding.
    options.intra_op_num_threads = 1
    # Every input has a new shape, so a memory plan would never be used twice.
    options.enable_mem_pattern = False
    options.log_severity_level = 3
    providers: list[Any] = ["CPUExecutionProvider"]
    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        # The default tries every algorithm for each new shape.
        providers.insert(0, ("CUDAExecutionProvider", {"cudnn_conv_algo_search": "HEURISTIC"}))
    return onnxruntime.InferenceSession(path, options, providers)


def session(path: Path) -> Any:
    """The model in this file, loaded once for the process."""
    with _loading:
        return _load(path)


def load_all() -> None:
    for path in Path(__file__).parent.glob("*.onnx"):
        session(path)


def paddle_input(picture: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """A BGR picture as both PP-OCR models take it."""
    return {"x": np.ascontiguousarray(picture.transpose(2, 0, 1)[None]) * np.float32(2 / 255) - np.float32(1)}


def run_recogniser(line: NDArray[Any]) -> tuple[NDArray[Any], dict[str, NDArray[Any]]]:
    """For each 8 pixels of the line, the probability of each character; and the maps that the Hangul head reads."""
    probabilities, *taps = session(RECOGNISER).run(None, paddle_input(line))
    return probabilities[0], dict(zip(TAP_NAMES, taps, strict=True))
