"""`shrink fleet`: many machines' reports as one."""
