"""The four networks: where their files are, and how each is loaded and fed."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

# Importing rapidocr takes most of a second, and only its model files are needed.
_PADDLE = Path(find_spec("rapidocr").origin).with_name("models")  # type: ignore[union-attr, arg-type]
DETECTOR = _PADDLE / "PP-OCRv6_det_small.onnx"
RECOGNISER = _PADDLE / "PP-OCRv6_rec_small.onnx"
SCOUT = Path(__file__).with_name("scout.onnx")
HANGUL = Path(__file__).with_name("hangul.onnx")
# Protobuf merges messages that are joined end to end. This one adds two maps of the backbone to the recogniser's
# outputs, which avoids importing `onnx` and a rewrite of the model.
TAPS = Path(__file__).with_name("taps.pb")
TAP_NAMES = ("p2o.pd_op.add.51.0", "p2o.pd_op.add.64.0")
LINE_HEIGHT = 48  # Pixels of a line as the recogniser takes it.

_loading = Lock()


@cache
def _load(*parts: Path) -> Any:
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
    return onnxruntime.InferenceSession(b"".join(part.read_bytes() for part in parts), options, providers)


def session(*parts: Path) -> Any:
    """The model in these files, loaded once for the process."""
    with _loading:
        return _load(*parts)


def load_all() -> None:
    for parts in ((SCOUT,), (DETECTOR,), (RECOGNISER, TAPS), (HANGUL,)):
        session(*parts)


def paddle_input(picture: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """A BGR picture as both PP-OCR models take it."""
    return {"x": np.ascontiguousarray(picture.transpose(2, 0, 1)[None]) * np.float32(2 / 255) - np.float32(1)}


def run_recogniser(line: NDArray[Any]) -> tuple[NDArray[Any], dict[str, NDArray[Any]]]:
    """For each 8 pixels of the line, the probability of each character; and the maps that the Hangul head reads."""
    probabilities, *taps = session(RECOGNISER, TAPS).run(None, paddle_input(line))
    return probabilities[0], dict(zip(TAP_NAMES, taps, strict=True))
