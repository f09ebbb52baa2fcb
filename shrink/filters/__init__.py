"""Pure functions from output to smaller output. On the hot path."""
