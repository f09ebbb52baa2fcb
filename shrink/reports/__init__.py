"""Savings, reach, audit and telemetry."""
