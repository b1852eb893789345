"""The networks: where their files are, and how each is loaded and fed."""

from functools import cache
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

DETECTOR = Path(__file__).with_name("detector.onnx")
SCOUT = Path(__file__).with_name("scout.onnx")
# PP-OCRv6's recogniser is cut in two. Its first layers are the backbone, whose features the classifier reads too.
BACKBONE = Path(__file__).with_name("backbone.onnx")
RECOGNISER = Path(__file__).with_name("recogniser.onnx")
CLASSIFIER = Path(__file__).with_name("classifier.onnx")
HANGUL = Path(__file__).with_name("hangul.onnx")
SYLLABLE_PAIRS = Path(__file__).with_name("syllables.npz")
FEATURES = "features"  # The name of the backbone's output.
TAP_NAMES = ("p2o.pd_op.add.51.0", "p2o.pd_op.add.64.0")  # Two inner maps of the recogniser.
LINE_HEIGHT = 48  # Pixels of a line as the recogniser takes it.

_loading = Lock()


@cache
def _share_memory() -> None:
    """One arena for all models. They run in turn, and each would otherwise keep the memory of its largest input."""
    kind, place = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, onnxruntime.OrtMemType.DEFAULT
    memory = onnxruntime.OrtMemoryInfo("Cpu", kind, 0, place)
    onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))


@cache
def _load(path: Path) -> Any:
    _share_memory()
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.use_env_allocators", "1")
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


def line_features(line: NDArray[Any]) -> NDArray[Any]:
    """The backbone's map of a BGR line, in bytes: a batch of one, 192 channels, 6 rows, and a column to 4 pixels."""
    features: NDArray[Any] = session(BACKBONE).run(None, paddle_input(line))[0]
    return features


def run_recogniser(features: NDArray[Any]) -> tuple[NDArray[Any], dict[str, NDArray[Any]]]:
    """For each 8 pixels of the line, the probability of each character; and the maps that the Hangul head reads."""
    probabilities, *taps = session(RECOGNISER).run(None, {FEATURES: features})
    return probabilities[0], dict(zip(TAP_NAMES, taps, strict=True))


@cache
def default_alphabet() -> str:
    """The characters of PP-OCRv6's recogniser. Place 0 is CTC's blank."""
    return "".join(["\0", *session(RECOGNISER).get_modelmeta().custom_metadata_map["character"].splitlines(), " "])
