"""Reads the text burned into videos, and finds keywords in it. Needs no Django."""

import os
from typing import TYPE_CHECKING, Any

from captions.caption import Caption, Character, Reading, Unread
from captions.errors import RecipeError, VideoError
from captions.geometry import Box

if TYPE_CHECKING:
    from captions.pipeline.reading import read

# ONNX Runtime sends telemetry to Microsoft unless this is set before it is imported. Child processes inherit it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__all__ = ["Box", "Caption", "Character", "Reading", "RecipeError", "Unread", "VideoError", "read"]


def __getattr__(name: str) -> Any:
    # Matching and the site's pages should not wait for FFmpeg, OpenCV and ONNX Runtime to load.
    if name == "read":
        from captions.pipeline import reading

        return getattr(reading, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
