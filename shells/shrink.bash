# shellcheck shell=bash
# shrink's functions for bash 3.2 and later. `shrink init bash` prints the __shrink_* settings, then this.
# shellcheck disable=SC2154 # those settings

# Sets __shrink_id to what identifies an open file, without a fork. Linux 5.14 and later.
function __shrink_identify {
  local IFS=$' \t\n' skip mount key inode
  [[ -z ${SHRINK_PORTABLE-} && -r /proc/self/fdinfo/$1 ]] || return 1
  # shellcheck disable=SC2034 # skip
  builtin read -r -d '' skip skip skip skip skip mount key inode skip <"/proc/self/fdinfo/$1" || :
  [[ $key == ino: ]] && __shrink_id=("m$mount:$inode")
}

# The pid is in the name so that an exec'd shell keeps the claim, and a replayed environment cannot forge it.
function __shrink_claim_streams {
  local out err
  if __shrink_identify 1 && out=${__shrink_id[0]} && __shrink_identify 2; then
    err=${__shrink_id[0]}
  else
    # Both stats describe their stdin when given no file. GNU comes first in case it shadows BSD's.
    { out=$({ command stat -c %d:%i - || command stat -f %d:%i; } <&8 2>/dev/null) || :; } 8>&1
    { err=$({ command stat -c %d:%i - || command stat -f %d:%i; } <&8 2>/dev/null) || :; } 8>&2
  fi
  builtin export "SHRINK_OUT_$$=$out,$err"
}

# Sets __shrink_tie if this is the subshell of `cmd &`: it ignores SIGQUIT, or is off the terminal.
function __shrink_find_tie {
  local IFS=' ' stat
  __shrink_tie=()
  [[ ${BASHPID-$$} != "$$" && -r /proc/self/stat ]] || return 0
  builtin read -r -a stat </proc/self/stat
  if ((stat[32] & 4 || (stat[7] > 0 && stat[7] != stat[4]))); then __shrink_tie=(--tied "$BASHPID"); fi
}

# Succeeds if the call should go through shrink, and sets __shrink_options. The caller's stderr is on 9.
function __shrink_wanted {
  local name=SHRINK_OUT_$$ claim
  claim=${!name-}
  case ${SHRINK_DISABLED-} in '' | 0 | [Ff][Aa][Ll][Ss][Ee] | [Nn][Oo] | [Oo][Ff][Ff]) ;; *) return 1 ;; esac
  [[ -n $claim && -x ${__shrink_python-} && -r $__shrink_launcher && -x $__shrink_command ]] || return 1
  [[ -n ${__shrink_in_scripts-} || $- == *[cis]* ]] || return 1
  builtin type -P -- "$1" >/dev/null || return 1
  # Python can search only a PATH that is exported.
  if ((BASH_VERSINFO[0] >= 5)); then [[ ${PATH@a} == *x* ]] || return 1; fi
  __shrink_find_tie
  __shrink_options=(--host "${__shrink_agent-}" ${__shrink_tie[@]+"${__shrink_tie[@]}"})
  if [[ $claim == m* ]]; then
    __shrink_identify 1 && [[ $claim == "${__shrink_id[0]}",* ]] &&
      __shrink_identify 9 && [[ ,$claim, == *,"${__shrink_id[0]}",* ]] && return 0
    [[ -n ${__shrink_tie[0]-} ]] || return 1
  fi
  __shrink_options+=(--reader "$claim")
}

function __shrink_is_ours {
  builtin declare -F -- "$1" >/dev/null && [[ $(builtin declare -f -- "$1") == *__shrink_wanted* ]]
}

# A wrapper stands alone, since an agent's shell snapshot may restore it without the functions above.
# Moving stderr for the test keeps it out of `set -x` traces.
function __shrink_define {
  local ask="{ builtin declare -F __shrink_wanted >/dev/null && __shrink_wanted $1; } 9>&2 2>/dev/null" body
  # shellcheck disable=SC2016 # expanded when the wrapper runs
  local shrink='"$__shrink_python" -IS "$__shrink_launcher"' options='"${__shrink_options[@]}"'
  if ! builtin declare -F -- "$1" >/dev/null; then
    builtin eval "function $1 { if $ask; then $shrink run $options -- $1 \"\$@\"; else command $1 \"\$@\"; fi; }"
    __shrink_defined+=("$1")
  elif [[ ${__shrink_agent-} == claude && ($1 == grep || $1 == find) ]]; then
    # Claude Code's own grep and find run other programs, so they are kept and their output is filtered.
    body=$(builtin declare -f -- "$1")
    [[ $body == *ugrep* || $body == *bfs* ]] || return 0
    builtin eval "function __shrink_own_$1 ${body#"$1"}
      function $1 {
        if $ask; then
          __shrink_own_$1 \"\$@\" | $shrink filter $options -- $1 \"\$@\"
          return \"\${PIPESTATUS[0]}\"
        fi
        __shrink_own_$1 \"\$@\"
      }"
  fi
}

# The recall line must work where the agent's PATH lacks shrink.
function __shrink_define_itself {
  builtin type -- shrink >/dev/null 2>&1 || [[ ! -r $__shrink_launcher ]] ||
    function shrink { "$__shrink_python" -IS "$__shrink_launcher" "$@"; }
}

# For a `-c` shell: only what its text mentions, and nothing if a function could change what the text does.
function __shrink_define_mentioned {
  local text=" $1 " word risky=
  [[ $text == *[!\&\<\>\|]\&[!\&\>]* ]] && risky=1
  for word in type which hash 'command -v' 'command -V' 'command -pv'; do
    [[ $text == *[[:space:]\;\&\|\(\'\"\`]"$word"[[:space:]]* ]] && risky=1
  done
  # The middle of a very long text is a heredoc, and scanning it would be slow.
  ((${#text} <= 8000)) || text="${text:0:4000} ${text:${#text}-4000}"
  # shellcheck disable=SC2141 # a backslash does separate words here
  local IFS=$' \t\n;&|()<>\'"`*?[]\\={}$'
  for word in $text; do
    if [[ $word == shrink ]]; then __shrink_define_itself; fi
    [[ ${#word} -lt 200 && $word != *[!A-Za-z0-9._/+-]* && $word != -* ]] || continue
    [[ $__shrink_names == *" ${word##*/} "* && -n ${word##*/} ]] || continue
    if [[ -z $risky ]]; then
      __shrink_define "$word"
    elif __shrink_is_ours "$word" && ! builtin declare -F "__shrink_own_$word" >/dev/null; then
      builtin unset -f -- "$word"
    fi
  done
}

# For a persistent shell: only installed programs, so that `command -v` still fails for the others.
function __shrink_define_installed {
  local IFS=' ' name folder
  for name in ${__shrink_defined[@]+"${__shrink_defined[@]}"}; do
    if ! builtin type -P -- "$name" >/dev/null && __shrink_is_ours "$name"; then builtin unset -f -- "$name"; fi
  done
  for name in $__shrink_names; do
    if builtin type -P -- "$name" >/dev/null; then __shrink_define "$name"; fi
  done
  for folder in ${__shrink_folders[@]+"${__shrink_folders[@]}"}; do
    [[ -d $folder ]] || continue
    for name in $__shrink_names; do
      if [[ -f $folder/$name && -x $folder/$name ]]; then __shrink_define "$folder/$name"; fi
    done
  done
  __shrink_define_itself
}

# A stored copy of this script asks for the names again when a policy is newer than it is.
function __shrink_update_names {
  local source stale='' names
  [[ -n $__shrink_file && -x $__shrink_python && -r $__shrink_launcher ]] || return 0
  [[ ${SHRINK_POLICY-} == "$__shrink_extra" ]] || stale=1
  for source in ${__shrink_sources[@]+"${__shrink_sources[@]}"}; do
    [[ $source -nt $__shrink_file ]] && stale=1
    # Before bash 5, times are whole seconds. A tie counts only where a rewrite can end it.
    [[ -e $source && -w $__shrink_file && ! $__shrink_file -nt $source ]] && stale=1
  done
  [[ -n $stale ]] || return 0
  names=$("$__shrink_python" -IS "$__shrink_launcher" init --names 2>/dev/null </dev/null)
  [[ -z $names ]] || __shrink_names=" $names "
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
  [[ -n ${__shrink_in_scripts-} || $- == *[cis]* || ${0##*/} == *bash ]] || return 0
  __shrink_update_names
  if [[ -n ${BASH_EXECUTION_STRING+set} ]]; then
    __shrink_define_mentioned "$BASH_EXECUTION_STRING"
    return 0
  fi
  __shrink_define_installed
  # Scripts that activate an environment call `hash -r` once they have changed the PATH.
  builtin declare -F hash >/dev/null || function hash {
    builtin hash "$@" || return
    if [[ ${1-} == -r ]] && builtin declare -F __shrink_start >/dev/null; then __shrink_define_installed; fi
  }
}

__shrink_start || :
