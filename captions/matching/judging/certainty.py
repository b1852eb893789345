"""What a rule makes of a term that was found."""

from enum import IntEnum


class Certainty(IntEnum):
    """Ordered, so that the lowest of all rules' verdicts stands."""

    NO = 0
    LIKELY = 1
    YES = 2
