"""`shrink audit`: what is true of one account, and whether that meets each requirement."""
