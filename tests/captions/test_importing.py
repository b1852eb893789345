"""What importing the library does."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

# Stops when ONNX Runtime is about to load, so that it sends nothing even if the test fails.
WATCH = """import os, sys
def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)
sys.addaudithook(watch)
"""


def output(program):
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    command = [sys.executable, "-c", program]
    return subprocess.check_output(command, env=environment, text=True, cwd=Path(__file__).parents[2])


@pytest.mark.parametrize(
    "program", ["import captions.models", "from captions import read", "import captions.cli.stages"]
)
def test_telemetry_is_off_before_onnx_runtime_loads(program):
    assert output(WATCH + program) == "1\n"


def test_what_the_site_imports_loads_no_large_library():
    program = "import sys, captions.pipeline.isolated_reading; print({'av', 'cv2', 'numpy'} & set(sys.modules))"
    assert output(program) == "set()\n"
