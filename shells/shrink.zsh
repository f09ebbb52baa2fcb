# shrink's functions for zsh. `shrink init zsh` prints the __shrink_* settings, then this.
# shrink.bash has the same parts, and gives the reasons that both share.

function __shrink_identify {
  local -A found
  builtin zstat -H found -f $1 2>/dev/null && __shrink_id=("$found[device]:$found[inode]")
}

function __shrink_find_tie {
  local -a stat
  __shrink_tie=()
  (( ZSH_SUBSHELL )) && [[ -r /proc/self/stat ]] || return 0
  IFS=' ' builtin read -r -A stat </proc/self/stat
  if (( (stat[33] & 4) || (stat[8] > 0 && stat[8] != stat[5]) )); then __shrink_tie=(--tied $stat[1]); fi
}

function __shrink_wanted {
  builtin emulate -L zsh
  local name=SHRINK_OUT_$$
  local claim=${(P)name}
  [[ ${(L)SHRINK_DISABLED} == (|0|false|no|off) ]] || return 1
  [[ -n $claim && -x $__shrink_python && -r $__shrink_launcher && -x $__shrink_command ]] || return 1
  [[ ${(t)PATH} == *export* ]] && builtin whence -p -- $1 >/dev/null || return 1
  __shrink_find_tie
  __shrink_options=(--host "$__shrink_agent" $__shrink_tie)
  __shrink_identify 1 && [[ $claim == "$__shrink_id",* ]] &&
    __shrink_identify 9 && [[ ,$claim, == *,"$__shrink_id",* ]] && return 0
  __shrink_options+=(--reader $claim)
  (( $#__shrink_tie ))
}

function __shrink_define {
  local ask="{ builtin typeset -f __shrink_wanted >/dev/null && __shrink_wanted $1; } 9>&2 2>/dev/null"
  local shrink='"$__shrink_python" -IS "$__shrink_launcher"' options_word='"${__shrink_options[@]}"'
  if (( ! $+functions[$1] )); then
    functions[$1]="if $ask; then $shrink run $options_word -- $1 \"\$@\"; else command $1 \"\$@\"; fi"
    __shrink_defined+=($1)
  elif [[ $__shrink_agent == claude && $1 == (grep|find) && $functions[$1] == *(ugrep|bfs)* ]]; then
    functions[__shrink_own_$1]=$functions[$1]
    functions[$1]="
      if $ask; then
        __shrink_own_$1 \"\$@\" | $shrink filter $options_word -- $1 \"\$@\"
        return \${pipestatus[@]:0:1}
      fi
      __shrink_own_$1 \"\$@\""
  fi
}

function __shrink_define_itself {
  builtin whence -- shrink >/dev/null || [[ ! -r $__shrink_launcher ]] ||
    function shrink { "$__shrink_python" -IS "$__shrink_launcher" "$@"; }
}

function __shrink_define_mentioned {
  local text=" $1 " word risky= before=$' \t\n;&|(\'"`'
  [[ $text == *[^\&\<\>\|]\&[^\&\>]* ]] && risky=1
  [[ $text == *[$before](type|which|hash|whence|where|command\ -(v|V|pv))[[:space:]]* ]] && risky=1
  (( $#text <= 8000 )) || text="$text[1,4000] $text[-4000,-1]"
  local IFS=$' \t\n;&|()<>\'"`*?[]\\={}$'
  for word in ${(u)=text}; do
    [[ $word == shrink ]] && __shrink_define_itself
    [[ $word != (*[^A-Za-z0-9._/+-]*|-*|*/) && $__shrink_names == *" $word:t "* ]] || continue
    # zsh's `exec` would run a function rather than replace the shell.
    if [[ -z $risky && $text != *"exec $word"* ]]; then
      __shrink_define $word
    elif [[ $functions[$word] == *__shrink_wanted* ]] && (( ! $+functions[__shrink_own_$word] )); then
      builtin unfunction -- $word
    fi
  done
}

function __shrink_define_installed {
  builtin emulate -L zsh
  local IFS=' ' name folder
  for name in $__shrink_defined; do
    if ! builtin whence -p -- $name >/dev/null && [[ $functions[$name] == *__shrink_wanted* ]]; then
      builtin unfunction -- $name
    fi
  done
  for name in $=__shrink_names; do
    builtin whence -p -- $name >/dev/null && __shrink_define $name
    for folder in $__shrink_folders; do
      [[ -f $folder/$name && -x $folder/$name ]] && __shrink_define $folder/$name
    done
  done
  __shrink_define_itself
}

function __shrink_update_names {
  local source stale= names
  [[ -n $__shrink_file && -x $__shrink_python && -r $__shrink_launcher ]] || return 0
  [[ $SHRINK_POLICY == "$__shrink_extra" ]] || stale=1
  for source in $__shrink_sources; do
    [[ $source -nt $__shrink_file ]] && stale=1
    [[ -e $source && -w $__shrink_file && ! $__shrink_file -nt $source ]] && stale=1
  done
  [[ -n $stale ]] || return 0
  names=$($__shrink_python -IS $__shrink_launcher init --names 2>/dev/null </dev/null)
  [[ -z $names ]] || __shrink_names=" $names "
}

function __shrink_start {
  builtin emulate -L zsh
  local name=SHRINK_OUT_$$ always= out
  __shrink_agent=${__shrink_host:-$__shrink_agent}
  if [[ $__shrink_claim == always ]]; then
    builtin unset SHRINK_READER $name __shrink_claim
    always=1
  fi
  builtin export SHRINK_READER=${SHRINK_READER:-$PPID}
  [[ $SHRINK_READER == $PPID ]] && builtin zmodload -F zsh/stat b:zstat 2>/dev/null || return 0
  if [[ -z ${(P)name} ]]; then
    __shrink_identify 1 && out=$__shrink_id && __shrink_identify 9 9>&2 || return 0
    builtin export $name=$out,$__shrink_id
  fi
  [[ -n $always || -z $ZSH_SCRIPT ]] || return 0
  __shrink_update_names
  if (( $+ZSH_EXECUTION_STRING )); then
    __shrink_define_mentioned "$ZSH_EXECUTION_STRING"
    return 0
  fi
  __shrink_define_installed
  (( $+functions[hash] )) || function hash {
    builtin hash "$@" || return
    if [[ ${1-} == -r ]] && builtin typeset -f __shrink_start >/dev/null; then __shrink_define_installed || :; fi
  }
}

__shrink_start || :
