"""Changing policy files: `set`, `apply` and `import`."""
