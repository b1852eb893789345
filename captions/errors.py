"""Why a video cannot be read.

A message, like a `Reading.reason`, is made of whole English sentences. Technical detail goes in brackets, or after a
colon at the end. The site translates each sentence and leaves that detail out: see moderation/web/reasons.py.
"""


class VideoError(Exception):
    """The file is no video, or none of it can be read. The message says why."""


class TooLarge(VideoError):
    """The file has more bytes than the limit."""


class TooLong(VideoError):
    """The video lasts longer than the limit."""


class FrameTooLarge(VideoError):
    """The video's frames, or the picture, are larger than the limit."""


class Crashed(VideoError):
    """The reader hung, crashed or ran out of memory on this video, each time that it tried."""


class RecipeError(Exception):
    """Nothing can be read this way on this machine. The message says why, and what to do."""
