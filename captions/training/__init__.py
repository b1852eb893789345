"""Rebuilds the shipped models from synthetic pictures. Nothing here is imported by a scan."""
