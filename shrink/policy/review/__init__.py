"""Judging and describing a policy: `check`, `test`, `diff` and `show`."""
