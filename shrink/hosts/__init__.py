"""Shells and agents: installing into them, and finding what conflicts."""
