"""Measures work without a clock."""

import sys


def count_calls(function, text):
    """How many calls and returns it takes to run the function on the text."""
    calls = 0

    def count(frame, event, argument):
        nonlocal calls
        calls += 1

    function(text)  # Loads the tables that the text needs.
    sys.setprofile(count)
    try:
        function(text)
    finally:
        sys.setprofile(None)
    return calls
