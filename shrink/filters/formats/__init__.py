"""The formats that several tools share."""
