"""Reads the text burned into videos, and finds keywords in it. Needs no Django."""

from typing import TYPE_CHECKING, Any

from captions.caption import Box, Caption, Character, Reading, Unread
from captions.errors import VideoError
from captions.recipe import RecipeError

if TYPE_CHECKING:
    from captions.reading import read

__all__ = ["Box", "Caption", "Character", "Reading", "RecipeError", "Unread", "VideoError", "read"]


def __getattr__(name: str) -> Any:
    # Matching and the site's pages should not wait for FFmpeg, OpenCV and ONNX Runtime to load.
    if name == "read":
        from captions import reading

        return getattr(reading, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
