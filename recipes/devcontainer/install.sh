#!/bin/sh
# Installs, upgrades or downgrades shrink for every user, without a network. Run it as root: as a dev container
# feature, from a Dockerfile, or in a CI job. It needs Python 3.11 or later, and wheels/ beside it.
set -eu
umask 022
here=$(cd "$(dirname "$0")" && pwd)
fail() { echo "shrink: $1" >&2 && exit 1; }
is_recent() { "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; }

wheel=$(find "$here/wheels/" -name 'shrink_policy-*.whl' | sort -V | tail -n 1)
[ -n "$wheel" ] || fail "$here/wheels has no wheel of shrink; build it with: pip wheel --wheel-dir wheels ."
if ! is_recent /opt/shrink/bin/python || [ ! -x /opt/shrink/bin/pip ]; then
    is_recent "${PYTHON:=python3}" || fail "$PYTHON is missing or older than 3.11; name another in PYTHON"
    "$PYTHON" -m venv --clear /opt/shrink
fi
/opt/shrink/bin/pip install --quiet --no-index --find-links "$here/wheels" "$wheel"
ln -sf /opt/shrink/bin/shrink /usr/local/bin/shrink

[ ! -d "$here/policy" ] || /opt/shrink/bin/shrink apply "$here/policy"
# shellcheck disable=SC2086 # a list of names
/opt/shrink/bin/shrink install --system ${AGENTS:-claude codex}
