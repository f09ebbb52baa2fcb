"""Docker's classic builder, Podman and Buildah: `Step 3/9 : RUN make`, then that step's output."""

from __future__ import annotations

import re

from shrink.filters.envelopes.part import FAILED, PASSED, Part, between
from shrink.filters.job import Job

_STEP = re.compile(
    r"(?m)^(?:Step \d+/\d+ : |(?:\[\d+/\d+\] )?STEP \d+/\d+: )(?i:FROM|RUN|COPY|ADD|ARG|ENV|WORKDIR|USER|CMD"
    r"|ENTRYPOINT|EXPOSE|LABEL|VOLUME|SHELL|HEALTHCHECK|STOPSIGNAL|ONBUILD|MAINTAINER) "
)
_NOISE = re.compile(
    r" ?--?-> (?:Running in |Removed intermediate container )?[0-9a-f]{11,64}"
    r"|Removing intermediate container [0-9a-f]{12}|Sending build context to Docker daemon .*"
    r"|[0-9a-f]{12}: (?:Pulling fs layer|Waiting|Verifying Checksum|(?:Download|Pull) complete"
    r"|Already exists)"
    r"|Copying (?:blob|config) (?:sha256:)?[0-9a-f]+(?: done)?|Getting image source signatures"
)
_CACHED = re.compile(r" ?--?-> Using cache(?: [0-9a-f]+)?")
_BUILT = re.compile(r"Successfully built [0-9a-f]{12}$|(?:\[\d+/\d+\] )?COMMIT\b")
_BUILDERS = ("docker", "podman", "buildah", "docker-compose")
_GAVE_UP = ("The command '", "Error: building at STEP")


def recognises(text: str, job: Job) -> bool:
    """A script may number its own steps, but prints no layer's id."""
    return _STEP.search(text) is not None and (job.argv[0] in _BUILDERS or "--> " in text)


def read(lines: list[str], job: Job) -> list[Part]:
    parts: list[Part] = []
    before: list[str] = []
    after: list[str] = []
    target = before
    for line in lines:
        line = line.rstrip("\r")
        is_step = _STEP.match(line)
        if parts and parts[-1].state != FAILED and (is_step or _BUILT.match(line)):
            parts[-1].state, target = PASSED, after
        if is_step:
            parts.append(Part(line))
            target = parts[-1].lines
        elif parts and _CACHED.fullmatch(line):
            parts[-1].note = "cached"
        elif not _NOISE.fullmatch(line):
            target.append(line)
            if parts and line.startswith(_GAVE_UP):
                parts[-1].state, target = FAILED, after
    if job.status and target is not after:  # the builder's own message went to the other stream
        parts[-1].state = FAILED
    return between(before, parts, after)
