"""The opt-in that replaces a repeated result, or one file's part of it, by a mark."""
