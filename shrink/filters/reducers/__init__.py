"""Building blocks that the tool filters share."""
