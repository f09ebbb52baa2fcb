"""Smaller shell output for coding agents, governed by a policy file."""

__version__ = "0.3.0"
