"""Receives a request's body, within its limits."""
