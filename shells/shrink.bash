# shellcheck shell=bash
# shrink's functions for bash 3.2 and later. `shrink init bash` prints the __shrink_* settings, line.sh, then this.
# shellcheck disable=SC2154,SC2034,SC2064 # those settings, the variables of line.sh, and a trap's fixed text

# A read-only variable cannot be made local, and assigning to it would end the shell.
function __shrink_has_its_locals {
  local IFS LC_ALL bare before brief claim end ends err file first folder found globbing goes_on inode kept key \
    literal loops mount name names open out part piped producer quoted redirected rest size skip stat text word \
    words ask body raw release run
}

# Sets __shrink_id to what identifies an open file, without a fork. Linux 5.14 and later.
function __shrink_identify {
  local IFS=$' \t\n' skip mount key inode
  [[ -z ${SHRINK_PORTABLE-} && -r /proc/self/fdinfo/$1 ]] || return 1
  builtin read -r -d '' skip skip skip skip skip mount key inode skip <"/proc/self/fdinfo/$1" || :
  [[ $key == ino: ]] && __shrink_id=("m$mount:$inode")
}

# For a subshell. Both stats describe their stdin when given no file. GNU comes first in case it shadows BSD's.
# Never copy stdin to another descriptor with `<&0`: that crashes a bash that reads its commands from it.
function __shrink_stat {
  builtin trap - ERR
  builtin set +e
  { builtin command stat -c %d:%i - || builtin command stat -f %d:%i || :; } 2>/dev/null
}

# The pid is in the name so that an exec'd shell keeps the claim, and a replayed environment cannot forge it.
function __shrink_claim_streams {
  local out err
  if __shrink_identify 1 && out=${__shrink_id[0]} && __shrink_identify 2; then
    err=${__shrink_id[0]}
  else
    { out=$(__shrink_stat <&8); } 8>&1
    { err=$(__shrink_stat <&8); } 8>&2
  fi
  builtin export "SHRINK_OUT_$$=$out,$err"
}

# Sets __shrink_id to what identifies stdin if that is a pipe, and fails if not.
function __shrink_identify_input {
  [[ -p /dev/stdin ]] || return 1
  __shrink_identify 0 || __shrink_id=("$(__shrink_stat)")
}

# Whether stdin is a pipe that the line made, rather than the shell's own.
function __shrink_is_fed {
  __shrink_identify_input && [[ ${__shrink_id[0]} != "${__shrink_input-}" ]]
}

# Reads the line that this call is part of, or fails if the call stands in a function or a sourced file.
# History has the line of a persistent shell, unless it may leave lines out.
function __shrink_learn_line {
  local text=
  ((__shrink_depth <= 2)) || return 1
  [[ -z ${__shrink_has_one_line-} ]] || return 0
  if [[ -o history && ${HISTCONTROL-} != *ignore[sb]* && -z ${HISTIGNORE-} && ${HISTSIZE-} != 0 ]]; then
    text=$(HISTTIMEFORMAT='' builtin history 1)
  fi
  __shrink_read "${text#*[0-9][ *] }"
}

# Sets __shrink_tie if this is the subshell of `cmd &`: it ignores SIGQUIT, or is off the terminal.
function __shrink_find_tie {
  local IFS=' ' stat
  __shrink_tie=()
  [[ ${BASHPID-} != "$$" && -r /proc/self/stat ]] || return 0
  builtin read -r -a stat </proc/self/stat
  [[ ${stat[0]} != "$$" ]] || return 0
  if ((stat[32] & 4 || (stat[7] > 0 && stat[7] != stat[4]))); then __shrink_tie=(--tied "${stat[0]}"); fi
}

function __shrink_is_to_reader {
  local found
  if [[ $claim == m* ]]; then
    __shrink_identify 1 && [[ $claim == "${__shrink_id[0]}",* ]] || return 1
    [[ /dev/fd/9 -ef /dev/null ]] || { __shrink_identify 9 && [[ ,$claim, == *,"${__shrink_id[0]}",* ]]; }
  else
    # One `stat` spares most redirected calls the start of Python, which then compares stderr too.
    { found=$(__shrink_stat <&8); } 8>&1
    [[ $claim == "$found",* ]] && __shrink_options+=(--reader "$claim")
  fi
}

# A persistent shell reads its history once for each line, which it knows by its number.
function __shrink_is_looping {
  local key=${BASH_LINENO[${#BASH_LINENO[@]} - 1]}
  if [[ -z ${__shrink_has_one_line-} && $key != "${__shrink_line_number-}" ]]; then
    __shrink_line_number=$key __shrink_rounds=0 __shrink_features=''
    __shrink_learn_line
  fi
  [[ $__shrink_features == *" loop:$1 "* ]]
}

# Sets __shrink_settings to the variables that say where files are kept and what is loaded into a program.
function __shrink_list_settings {
  local name
  __shrink_settings=()
  for name in HOME TMPDIR "${!XDG_@}" "${!LD_@}" "${!DYLD_@}"; do
    [[ -z $name || -z ${!name+set} ]] || __shrink_settings+=("$name=${!name}")
  done
}

function __shrink_is_exported {
  local text
  text=$(builtin declare -p "$1")
  [[ ${text%% "$1"*} == *x* ]]
}

# The EXIT trap, which bash also runs when a signal ends it. It keeps `$?` for a trap of the user's own.
function __shrink_on_exit {
  builtin set -- "$?" "$(builtin jobs -pr)"
  [[ -z $2 ]] || __shrink_linger "${2##*$'\n'}"
  return "$1"
}
__shrink_exit='{ __shrink_on_exit && :; } 2>/dev/null'

# Sets that trap for one call, and __shrink_undo to what takes it away. An interactive shell needs none, since
# its commands have process groups of their own. A subshell lists its parent's traps too, so there it can only
# be set if none is listed. With nowhere to print, `trap -p` fails if it has anything to list.
function __shrink_hold_exit {
  __shrink_undo=''
  if [[ $- == *i* ]]; then
    return 0
  elif [[ -n ${__shrink_owns_exit-} ]] && ((__shrink_depth <= 2)); then
    builtin trap "$__shrink_exit" EXIT
    return 0
  fi
  if ((BASH_VERSINFO[0] < 4)) || ! builtin trap -p EXIT >&-; then __shrink_undo=$(builtin trap -p EXIT); fi
  if [[ -z $__shrink_undo ]]; then
    __shrink_undo='trap - EXIT'
    builtin trap "$__shrink_exit" EXIT
  elif [[ ${BASHPID-$$} == "$$" ]]; then
    builtin eval "builtin trap -- '$__shrink_exit; '${__shrink_undo#trap -- }"
  else
    __shrink_undo=''
  fi
}

# Codex's sandbox shares the shell's group and passes its own TERM on, and a second TERM ends bash before any
# EXIT trap. A TERM trap holds, since bash runs it only when the call has ended.
function __shrink_hold_term {
  [[ ${__shrink_agent-} == codex && $PPID == 1 && ${BASHPID-} == "$$" ]] && builtin trap -p TERM >&- || return 0
  builtin trap 'builtin trap - TERM; builtin kill -s TERM $$' TERM
  __shrink_undo="trap - TERM${__shrink_undo:+; builtin $__shrink_undo}"
}

function __shrink_release_exit {
  builtin set -- "$?"
  builtin eval "${__shrink_undo:+builtin $__shrink_undo}"
  return "$1"
}

# A call in a subshell cannot set a trap for this shell, which must outlive it too.
function __shrink_guard_line {
  if __shrink_may_trap_subshells && [[ -z $(builtin trap -p EXIT) ]]; then
    __shrink_owns_exit=1
    builtin trap "$__shrink_exit" EXIT
  fi
}

# In a function, bash's own message would name this file.
function __shrink_not_found {
  builtin printf '%s: %s: command not found\n' "$1" "$2" >&2
  return 127
}

# Succeeds if SHRINK_RUN should stand before the call. The caller's stderr is on 9.
# If not, __shrink_replaces says whether the program should take the place of this subshell.
function __shrink_wanted {
  __shrink_replaces='' __shrink_undo=''
  __shrink_has_its_locals || return 1
  local name=SHRINK_OUT_$$ claim __shrink_depth=${#FUNCNAME[@]} __shrink_at=''
  claim=${!name-}
  [[ $- == *i* ]] || __shrink_at="${BASH_SOURCE[2]:-$0}: line ${BASH_LINENO[1]}"
  if ! builtin type -P -- "$1" >/dev/null; then
    SHRINK_RUN=(__shrink_not_found "${__shrink_at:-bash}")
    [[ $1 != */* ]] && ! builtin declare -F command_not_found_handle >/dev/null &&
      ! builtin declare -F "__shrink_own_$1" >/dev/null
    return
  fi
  __shrink_find_tie
  if [[ -n ${__shrink_tie[0]-} ]] && __shrink_is_lone_job "$1"; then __shrink_replaces=1; fi
  case ${SHRINK_DISABLED-} in '' | 0 | [Ff][Aa][Ll][Ss][Ee] | [Nn][Oo] | [Oo][Ff][Ff]) ;; *) return 1 ;; esac
  [[ -z $__shrink_replaces && -n $claim ]] || return 1
  __shrink_options=(--host "${__shrink_agent-}" --shell "$BASH" --at "$__shrink_at" ${__shrink_tie[@]+"${__shrink_tie[@]}"})
  if ! { __shrink_may_pay "$@" && __shrink_is_to_reader && __shrink_fits_line "$@"; }; then
    [[ -n ${__shrink_tie[0]-} ]] || return 1
    # No stream matches this claim, so Python only makes the program end with the subshell.
    __shrink_options+=(--reader none)
  fi
  [[ -x ${__shrink_python-} && -r $__shrink_launcher && -x $__shrink_command ]] || return 1
  [[ -n ${__shrink_in_scripts-} ]] || __shrink_takes_commands || return 1
  # Python can search only a PATH that is exported.
  if ((BASH_VERSINFO[0] >= 5)); then [[ ${PATH@a} == *x* ]] || return 1; fi
  __shrink_prepare run
  __shrink_hold_exit
  __shrink_hold_term
}

# Whether the shell runs an agent's commands rather than a script. In bash 3.2, `$-` has no `s`.
function __shrink_takes_commands {
  [[ $- == *[cis]* || ${0##*/} == bash || ${0##*/} == -bash ]]
}

function __shrink_is_ours {
  builtin declare -F -- "$1" >/dev/null && [[ $(builtin declare -f -- "$1") == *__shrink_wanted* ]]
}

# A wrapper stands alone, since an agent's shell snapshot may restore it without the functions above.
# Moving stderr for the test keeps it out of `set -x` traces. With `|| return`, an ERR trap fires once.
# `builtin command X` forgets that an `if` or `||` expects X to fail, so `set -e` would end the shell. In
# bash 3.2, `command X` does too. A plain `eval` around it remembers, except for 3.2's inherited ERR trap.
function __shrink_define {
  local ask="{ builtin declare -F __shrink_wanted >/dev/null && __shrink_wanted $1 \"\$@\"; } 9>&2 2>/dev/null"
  # shellcheck disable=SC2016 # expanded when the wrapper runs
  local run='"${SHRINK_RUN[@]}"' release='{ __shrink_release_exit; } 2>/dev/null' body
  local raw="eval 'builtin command $1 \"\$@\"'"
  ((BASH_VERSINFO[0] > 3)) || raw="if [[ \$- == *E* ]]; then (builtin trap - ERR; $raw); else $raw; fi"
  if ! builtin declare -F -- "$1" >/dev/null; then
    builtin eval "function $1 {
      if $ask; then { $run $1 \"\$@\"; $release; } || return
      elif { [[ -n \${__shrink_replaces-} ]]; } 2>/dev/null; then exec $1 \"\$@\"
      else $raw || return; fi
    }"
    __shrink_defined+=("$1")
  elif [[ ${__shrink_agent-} == claude && ($1 == grep || $1 == find) ]]; then
    # Claude Code's own grep and find run other programs, so they are kept and their output is filtered.
    body=$(builtin declare -f -- "$1")
    [[ $body == *ugrep* || $body == *bfs* ]] || return 0
    builtin eval "function __shrink_own_$1 ${body#"$1"}
      function $1 {
        if $ask && { __shrink_release_exit && __shrink_prepare filter; } 2>/dev/null; then
          ! __shrink_own_$1 \"\$@\" | $run $1 \"\$@\"
          return \"\${PIPESTATUS[0]}\"
        fi
        __shrink_own_$1 \"\$@\" || return
      }"
  fi
}

function __shrink_undefine {
  if __shrink_is_ours "$1" && ! builtin declare -F "__shrink_own_$1" >/dev/null; then builtin unset -f -- "$1"; fi
}

# A sourced script may ask where a program is. A subshell without the wrappers answers it.
function __shrink_hide_from_lookups {
  local name
  for name in type command hash; do
    builtin declare -F "$name" >/dev/null || builtin eval "function $name {
      case $name:\${1-} in
      type:* | command:-*[vV]* | hash:[!-]*) (for __shrink_name; do __shrink_undefine \"\$__shrink_name\"; done; builtin $name \"\$@\") ;;
      *) eval 'builtin $name \"\$@\"' ;;
      esac || return
    }"
  done
}

# The recall line must work where the agent's PATH lacks shrink.
function __shrink_define_itself {
  builtin type -- shrink >/dev/null 2>&1 || [[ ! -r $__shrink_launcher ]] ||
    function shrink { "$__shrink_python" -IS "$__shrink_launcher" "$@"; }
}

# For a persistent shell: only installed programs, so that `command -v` still fails for the others.
function __shrink_define_installed {
  local IFS=' ' name folder
  for name in ${__shrink_defined[@]+"${__shrink_defined[@]}"}; do
    builtin type -P -- "$name" >/dev/null || __shrink_undefine "$name"
  done
  for name in ${__shrink_names%% +*} sed sort uniq; do
    if builtin type -P -- "$name" >/dev/null; then __shrink_define "$name"; fi
  done
  for folder in ${__shrink_folders[@]+"${__shrink_folders[@]}"}; do
    [[ -d $folder ]] || continue
    for name in ${__shrink_names%% +*}; do
      if [[ -f $folder/$name && -x $folder/$name ]]; then __shrink_define "$folder/$name"; fi
    done
  done
  __shrink_define_itself
}

function __shrink_start {
  local name=SHRINK_OUT_$$
  __shrink_agent=${__shrink_host:-${__shrink_agent-}}
  if [[ ${__shrink_claim-} == always ]]; then
    builtin unset SHRINK_READER "$name" __shrink_claim
    __shrink_in_scripts=1
  fi
  # Only a direct child of the reader may claim: a deeper shell's stdout can be anyone's pipe.
  builtin export SHRINK_READER="${SHRINK_READER:-$PPID}"
  [[ $SHRINK_READER == "$PPID" ]] || return 0
  [[ -n ${!name-} ]] || __shrink_claim_streams
  [[ -o posix ]] && return 0
  [[ -n ${__shrink_in_scripts-} ]] || __shrink_takes_commands || return 0
  __shrink_update_names
  __shrink_list_settings
  __shrink_first_settings=(${__shrink_settings[@]+"${__shrink_settings[@]}"})
  if __shrink_identify_input; then __shrink_input=${__shrink_id[0]}; fi
  # shellcheck disable=SC2016 # text, for now
  if [[ ${BASH_EXECUTION_STRING-} == *'eval "$1"'* && -z $(builtin trap -p DEBUG) ]]; then
    # The line is the shell's first argument, which a start-up file cannot see.
    builtin trap '[[ -n ${BASH_SOURCE[0]-} ]] || { builtin trap - DEBUG; __shrink_define_called "${1-}"; }' DEBUG
    return 0
  elif [[ -n ${BASH_EXECUTION_STRING+set} ]]; then
    __shrink_define_called "$BASH_EXECUTION_STRING"
    return 0
  fi
  # A shell that reads stdin keeps no history. With no file named, it stays in memory.
  if [[ $- != *i* && -z ${HISTFILE-} ]] && __shrink_takes_commands; then builtin set -o history; fi
  __shrink_define_installed
  # Scripts that activate an environment call `hash -r` once they have changed the PATH.
  builtin declare -F hash >/dev/null || function hash {
    builtin hash "$@" || return
    if [[ ${1-} == -r ]] && __shrink_has_its_locals 2>/dev/null; then __shrink_define_installed; fi
  }
}

__shrink_has_its_locals 2>/dev/null && __shrink_start || :
