"""Finds the terms of keyword lists in text, through disguises and without flagging ordinary words."""

from captions.matching.matcher import Matcher
from captions.matching.patterns.syntax import PATTERNS
from captions.matching.places import one_per_place
from captions.matching.values import Find, Hit, Line, Reason, Span, Term

__all__ = ["PATTERNS", "Find", "Hit", "Line", "Matcher", "Reason", "Span", "Term", "one_per_place"]
