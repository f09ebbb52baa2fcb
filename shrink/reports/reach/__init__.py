"""`shrink reach`: what past sessions cost, what shrink would have saved of that, and at what harm."""
