"""Decide, run and reduce. On the hot path."""
