# shellcheck shell=bash disable=SC2157
# Loads shrink's functions in an agent's own shell, and in no other. Written by `shrink install`.
#
# Usage, from bash (3.2 or later) or zsh:  . guard.sh env|rc HOST...
# `env` is for files that a non-interactive shell reads first, `rc` for the end of an interactive one's.
# `shrink install` fills in the words between @ signs from the roster of agents. MARKERS expands to a line
# HOST:NAME=VALUE for each agent whose marker variable is set.
# This runs at every shell start: it prints nothing, survives `set -eu` and, on Linux, starts no process.

[ -n "${BASH_VERSION-}${ZSH_VERSION-}" ] || return 0
case ${1-}:$- in
env:*i*) return 0 ;;
env:*) [ -n "${SHRINK_AGENT-}@MARKERS@" ] || return 0 ;;
rc:*i*) ;;
*) return 0 ;;
esac

# Whether the parent process added the variable NAME=VALUE for this shell. If it has the variable itself,
# it is something that the agent ran, and may be collecting our output. Status 2 means no way to tell.
__shrink_parent_added() {
    local entry file=/proc/$PPID/environ
    if [ "$PPID" = 0 ]; then
        return 0 # started from outside a container
    elif [ ! -e /proc/self/environ ]; then
        entry=$(/bin/ps eww -o command= -p "$PPID" 2>/dev/null) || return 2
        # macOS hides the environment of its own programs, such as /bin/sh.
        case "$entry " in *" $1 "*) return 1 ;; *" PATH="*) ;; *) return 2 ;; esac
    elif ! true 2>/dev/null <"$file"; then
        return 1
    elif [ -n "${ZSH_VERSION-}" ]; then
        case $'\0'$(<"$file") in *$'\0'"$1"$'\0'*) return 1 ;; esac
    else
        while IFS= read -r -d '' entry; do
            [ "$entry" != "$1" ] || return 1
        done <"$file"
    fi
    return 0
}

# Whether bash would have come here too. If not, the agent's own shell may have made no claim.
__shrink_bash_is_hooked() {
    local line file="${BASH_ENV-}"
    # shellcheck disable=SC2016,SC2088 # bash expands these when it reads the variable
    case $file in
    *shrink*/env.sh) return 0 ;;
    '~/'* | '$HOME/'* | '${HOME}/'*) file=${HOME-}/${file#*/} ;;
    esac
    [ -f "$file" ] && [ -r "$file" ] || return 1
    while IFS= read -r line || [ -n "$line" ]; do
        case $line in *shrink*/guard.sh*) return 0 ;; esac
    done <"$file"
    return 1
}

__shrink_codex_started() {
    local name='' verdict=0
    # Codex never hands out a file, so that is a redirection by a shell that has since exec'd this one.
    [ ! -f /dev/stdout ] || return 1
    # Its sandbox stands between it and the shell, and holds the same variables.
    { read -r name <"/proc/$PPID/comm"; } 2>/dev/null || true
    case $name in codex* | bwrap) return 0 ;; esac
    __shrink_parent_added SHRINK_AGENT=codex || verdict=$?
    [ "$verdict" = 2 ] || return "$verdict"
    # The sandbox on macOS forbids `ps`, and signals to any process outside it, as only Codex is.
    [ "${CODEX_SANDBOX-}" = seatbelt ] && ! kill -0 "$PPID" 2>/dev/null
}

# Whether the agent HOST started this shell to run a command.
__shrink_started_by() {
    case $1:${SHRINK_AGENT-} in
    codex:codex) __shrink_codex_started ;;
    opencode:opencode) __shrink_parent_added SHRINK_AGENT=opencode ;;
    # Vibe's hooks and servers get SHRINK_AGENT too. Only its shell tool adds NO_TTY.
    vibe:vibe) [ "${NO_TTY-}" = 1 ] && __shrink_parent_added NO_TTY=1 ;;
    other: | other:codex | other:opencode | other:vibe) return 1 ;;
    other:droid) [ "${SHRINK_SUPERVISOR-}" = "$PPID" ] ;;
    other:*) __shrink_parent_added "SHRINK_AGENT=$SHRINK_AGENT" ;;
    *)
        local marked="@MARKERS@"
        [[ $marked == *$'\n'"$1:"* ]] || return 1
        marked=${marked#*$'\n'"$1:"}
        __shrink_parent_added "${marked%%$'\n'*}"
        ;;
    esac
}

# Set __shrink_host to the first of the HOSTs that started this shell. A shell's name stands for every
# agent that only has a marker variable.
__shrink_find_agent() {
    local host
    for host in "$@"; do
        case $host in
        bash | zsh) __shrink_find_agent @EDITORS@ other && return 0 ;;
        codex | opencode | vibe) __shrink_started_by "$host" && __shrink_bash_is_hooked && break ;;
        *) __shrink_started_by "$host" && break ;;
        esac
        host=
    done
    [ -n "$host" ] || return 1
    [ "$host" != other ] || host=$SHRINK_AGENT
    __shrink_host=$host
}

# Whether `shell.activate = "always"` covers this shell.
__shrink_always() {
    local host
    [ "$1" = rc ] && [ -e "$__shrink_folder/always" ] || return 1
    for host in "$@"; do
        [ "$host" != "$__shrink_shell" ] || return 0
    done
    return 1
}

if [ -n "${ZSH_VERSION-}" ]; then
    # shellcheck disable=SC2296 # zsh's name for this file
    __shrink_shell=zsh __shrink_folder=${(%):-%x}
else
    __shrink_shell=bash __shrink_folder=${BASH_SOURCE[0]}
fi
__shrink_folder=${__shrink_folder%/*}

# shellcheck source=/dev/null
if [ ! -r "$__shrink_folder/functions.$__shrink_shell" ]; then
    :
elif __shrink_find_agent "$@"; then
    # An agent takes over from the terminal that it was started in.
    [ "${SHRINK_READER-}" != "${SHRINK_TERMINAL-none}" ] || unset SHRINK_READER
    . "$__shrink_folder/functions.$__shrink_shell"
elif __shrink_always "$@"; then
    __shrink_host=$__shrink_shell
    [ ! -t 1 ] || __shrink_claim=always # a new window or pane inherits the claim of the old one
    . "$__shrink_folder/functions.$__shrink_shell"
    [ "${SHRINK_READER-}" != "$PPID" ] || export SHRINK_TERMINAL="$PPID"
fi

# An agent that takes BASH_ENV only from whoever starts it gets a function that passes it on.
for __shrink_name in "$@"; do
    case "$1 @LAUNCHED@ " in "rc"*" $__shrink_name "*)
        # bash expands the value, so a folder's name cannot stand in it.
        printf -v __shrink_quoted %q "$__shrink_folder"
        typeset -f "$__shrink_name" >/dev/null || eval "function $__shrink_name {
            local file='\${shrink_files}/env.sh'
            shrink_files=$__shrink_quoted BASH_ENV=\${BASH_ENV:-\$file} command $__shrink_name \"\$@\"
        }"
        ;;
    esac
done

unset __shrink_name __shrink_quoted __shrink_folder __shrink_shell __shrink_claim
unset -f __shrink_parent_added __shrink_bash_is_hooked __shrink_codex_started __shrink_started_by
unset -f __shrink_find_agent __shrink_always
