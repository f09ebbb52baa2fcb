"""One module per filter; `git_status.py` is the filter `git-status`.

A module defines `reduce(text: str, job: Job) -> str`. The text is whole lines, each ending in a newline.

By default colour and redraws are removed first, `reduce` runs at `standard` and above, and padding and
adjacent identical lines are tidied afterwards. A module whose lines quote files or data sets `EXACT = True`:
it gets the untouched text at every level from `light` up, and nothing is tidied for it.
"""
