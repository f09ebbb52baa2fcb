#!/bin/sh
# Starts shrink for hooks, so that their entries need no change when it moves. Written by `shrink install`.

set -- @LAUNCHER@ "$@"
[ -x "$1" ] && [ -r "$3" ] || exit 127
exec "$@"
