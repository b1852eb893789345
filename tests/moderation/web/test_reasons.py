import ast
import re

import pytest

from moderation.web import reasons
from moderation.web.reasons import reason_words
from tests.helpers.sites import ROOT

# Where reasons are made. Every sentence in these files needs words, but for the errors of a wrong setting.
SOURCES = [
    "captions/limits.py",
    *(f"captions/{folder}/*.py" for folder in ("video", "pipeline", "process", "tracking", "detection")),
    *(f"moderation/services/{name}.py" for name in ("scanning", "leases", "intake", "media/inspection")),
]
NOT_REASONS = ("ValueError", "RecipeError", "logger.")


@pytest.fixture
def marked(monkeypatch):
    """A language that puts whatever it translates in angle brackets."""
    monkeypatch.setattr(reasons, "gettext", lambda text: f"<{text}>")


def texts(node):
    """The strings in this code, with 7 for each value of an f-string. Docstrings are left out."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(part.value if isinstance(part, ast.Constant) else "7" for part in node.values)
    elif isinstance(node, ast.Constant):
        yield str(node.value)
    elif isinstance(node, ast.Call) and ast.unparse(node.func) == "_Lost":
        yield from (f"The reader {fate} on this video, in 7 tries." for fate in texts(node.args[0]))
    elif isinstance(node, ast.Call) and ast.unparse(node.func).startswith(NOT_REASONS):
        pass
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
        for child in ast.iter_child_nodes(node):
            yield from texts(child)


def test_every_reason_in_the_source_has_words(marked):
    files = [path for pattern in SOURCES for path in ROOT.glob(pattern)]
    found = {text for path in files for text in texts(ast.parse(path.read_text()))}
    sentences = {match[0] for text in found for match in re.finditer(r"(?:^|(?<=7 ))[A-Z][a-z]* .*\.", text)}
    sentences.discard("The reader 7 on this video, in 7 tries.")  # Its forms come from `_Lost`.
    assert len(sentences) > 30
    assert [text for text in sentences if not reason_words(text).endswith(">")] == []


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        ("", ""),
        (
            "The video is damaged or cut short (Invalid NAL unit size (9 > 2). Stop.) at about 3.2 s.",
            "<The video is damaged or cut short at about 3.2 s.>",
        ),
        (
            "Video stream 2 was not read. No frame can be decoded. The file is cut short at about 0.0 s.",
            "<Video stream 2 was not read.> <No frame can be decoded.> <The file is cut short at about 0.0 s.>",
        ),
        (
            "Frames of 9000×16 pixels are larger than the limit of 8192×4320 (8K) at about 1.0 s.",
            "<Frames of 9000×16 pixels are larger than the limit of 8192×4320 at about 1.0 s.>",
        ),
        (
            "The video is longer than the limit of 12 hours. The rest was not read.",
            "<The video is longer than the limit of 12 <hours>.> <The rest was not read.>",
        ),
        ("The file is larger than the limit of 1,000 bytes.", "<The file is larger than the limit of 1,000 <bytes>.>"),
        ("The video could not be fetched: Connection refused.", "<The video could not be fetched.>"),
        ("The reader crashed on this video 3 times.", "<The reader crashed on this video 3 times.>"),
        (
            "EasyOCR cannot be loaded (No module). Install it with: /opt/python -m pip install easyocr",
            "<EasyOCR is not installed correctly on the worker that read this video.>",
        ),
        ("Something new (100%).", "Something new (100%)."),
    ],
)
def test_a_stored_reason_is_translated_without_its_technical_detail(marked, stored, shown):
    assert reason_words(stored) == shown
