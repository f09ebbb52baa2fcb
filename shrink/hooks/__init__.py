"""Each agent's wire format, and the extension files."""
