"""A rule's verdict on a candidate."""

from enum import IntEnum


class Certainty(IntEnum):
    """Ordered, so that the lowest of all rules' verdicts stands."""

    NO = 0
    LIKELY = 1
    YES = 2
