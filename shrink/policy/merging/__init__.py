"""Laying the layers over one another, under their locks and overrides."""
