# shellcheck shell=bash
# What BASH_ENV names under Droid. Written by `shrink install`.
#
# Droid starts a supervisor, which starts the shell for the command. The supervisor names itself, and the
# guard accepts only its child. The guard's usual look at the parent's environment would fail on macOS, which
# hides that of its own bash.

# shellcheck source=/dev/null
if [[ ${BASH_EXECUTION_STRING-} == 'owner_is_alive() {'* ]]; then
    export SHRINK_AGENT=droid SHRINK_SUPERVISOR=$$
elif [ -r "${BASH_SOURCE[0]%/*}/guard.sh" ]; then
    . "${BASH_SOURCE[0]%/*}/guard.sh" env other
fi

# shellcheck source=/dev/null
[ ! -r "${SHRINK_OWN_BASH_ENV-}" ] || . "$SHRINK_OWN_BASH_ENV"
