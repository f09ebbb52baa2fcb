"""Saved output and history. On the hot path."""
