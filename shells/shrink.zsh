# shrink's functions for zsh. `shrink init zsh` prints the __shrink_* settings, line.sh, then this.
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

function __shrink_is_fed {
  [[ -p /dev/stdin ]] && __shrink_identify 0 && [[ $__shrink_id != "$__shrink_input" ]]
}

function __shrink_learn_line {
  (( __shrink_depth <= 2 )) || return 1
  [[ -n $__shrink_has_one_line ]] || __shrink_read "$__shrink_typed" "$__shrink_in_loop"
}

function __shrink_is_looping {
  [[ -n $__shrink_in_loop || (-n $__shrink_has_one_line && $__shrink_features == *" loop:$1 "*) ]]
}

function __shrink_list_settings {
  local name
  __shrink_settings=()
  for name in ${(ko)parameters[(I)HOME|TMPDIR|XDG_*|LD_*|DYLD_*]}; do __shrink_settings+=("$name=${(P)name}"); done
}

function __shrink_is_exported {
  [[ ${(Pt)1} == *export* ]]
}

# Other variables can be made local even if they are read-only.
function __shrink_has_its_locals {
  [[ ${(t)IFS-}${(t)LC_ALL-} != *readonly* ]]
}

# zsh does not list the command that it waits for, so this asks for the newest child.
function __shrink_on_term {
  builtin emulate -L zsh
  builtin setopt no_local_traps
  local -a found
  found=($(exec /bin/sh -c 'echo $PPID; PATH=$PATH:/usr/bin; exec pgrep -n -P $PPID'))
  if (( $#found > 1 )); then __shrink_linger $found[2]; else /bin/sleep 0.5; fi
  builtin trap - TERM
  builtin kill -s TERM $found[1]
}
__shrink_term='__shrink_on_term 2>/dev/null'

function __shrink_may_trap {
  [[ ! -o interactive && -z ${__shrink_has_trap-} ]] && (( ! ${+functions[TRAPTERM]} ))
}

function __shrink_not_found {
  builtin print -ru2 -- "$1: command not found: $2"
  return 127
}

# When a program's glob matches nothing, zsh goes on to the next command. When a function's does, it abandons
# the line. So this switches off the wrappers that a text calls with a glob, or assigns a read-only variable
# for. Neither matters before a pipe, where zsh has forked already, nor for a program that ends the line.
# Takes the text, that program, and the characters that the shell's options add to a glob's.
function __shrink_spare {
  builtin emulate -L zsh -o extended_glob
  local word found= glob="*([*?[(${3-}]|<[0-9]#-[0-9]#>|\$({|)[~])*"
  local literal='\\?|'\''[^'\'']#'\''|"([^"\\]|\\?)#"|$[?*#]|${[^~][^}]#}|[$<>=][(]'
  local -a words
  for word in ${(z)1} ';'; do
    case $word in
    '|' | '|&') words=() found= ;;
    ';' | '&&' | '||' | '&' | '(' | ')' | '{' | '}')
      [[ -n $found ]] || words=()
      [[ ${words[(r)^([[:IDENT:]]##=*|then|do|else|if|while|time|!)]} == *[\$\`]* ]] && words=($__shrink_defined)
      words=(${(Q)words}) found=
      for word in ${words:*__shrink_defined}; do
        [[ $word != $2 && $functions[$word] == *__shrink_wanted* ]] && builtin disable -f -- $word &&
          __shrink_spared+=($word)
      done
      words=()
      ;;
    *)
      words+=($word)
      [[ $word == [[:IDENT:]]##=* && $parameters[${word%%=*}] == *readonly* ]] && found=1
      [[ $word == $~glob && ($#word -gt 4000 || ${word//($~literal)/} == $~glob) ]] && found=1
      ;;
    esac
  done
  return 0
}

function __shrink_begin_line {
  builtin emulate -L zsh
  (( $#__shrink_spared )) && builtin enable -f -- $__shrink_spared 2>/dev/null
  __shrink_spared=() __shrink_rounds=0 __shrink_in_loop= __shrink_typed=$1 __shrink_whole=$1
  [[ " $1" == *[[:space:]\;](for|while|until|repeat)' '*done* ]] && __shrink_in_loop=x
  return 0
}

# Runs before each command. A compound command comes here whole, and then part by part.
function __shrink_before_command {
  [[ -o extended_glob ]] && builtin set -- '#^'
  [[ -o glob_subst ]] && builtin set -- "${1-}\$"
  builtin emulate -L zsh -o extended_glob
  local -a callers=(${funcstack[3,-1]:#\(eval\)})
  [[ $callers[1] != __shrink_* ]] && (( ! $__shrink_defined[(Ie)${callers[1]:-.}] )) || return 0
  if [[ -z $__shrink_has_one_line && ! -o interactive ]] && (( $#funcstack == 2 && ! ZSH_SUBSHELL )); then
    __shrink_typed=$ZSH_DEBUG_CMD
    [[ $__shrink_whole == *$'\n'* && ${__shrink_whole//$'\t'} == *${ZSH_DEBUG_CMD//$'\t'}* ]] ||
      __shrink_begin_line $ZSH_DEBUG_CMD
  elif (( $#callers )) || [[ $ZSH_EVAL_CONTEXT == file* ]]; then
    __shrink_was_nested=$__shrink_has_one_line
  elif [[ -n $__shrink_was_nested ]] && (( $#__shrink_spared )); then
    # What a start-up file or a function switched off is not the line's concern.
    builtin enable -f -- $__shrink_spared
    __shrink_spared=() __shrink_was_nested=
    __shrink_spare "$__shrink_whole" "$__shrink_last"
  fi
  [[ $ZSH_DEBUG_CMD != *trap' '*(TERM|15)* ]] || __shrink_has_trap=1
  [[ $ZSH_DEBUG_CMD == *[*?\[\(\<=~$1]* && $ZSH_DEBUG_CMD != ('function '*|[^[:space:]]##' () {'*)$'\n}' ]] || return 0
  __shrink_spare "$ZSH_DEBUG_CMD" "${${__shrink_has_one_line:+$__shrink_last}:#${callers:+$__shrink_last}}" "$1"
}

# Fails if the user has a DEBUG trap. Unlike `trap`, a function leaves $pipestatus alone.
function __shrink_watch {
  builtin setopt local_options no_local_traps
  [[ ${functions[TRAPDEBUG]-__shrink_} == *__shrink_* ]] || return 1
  function TRAPDEBUG { { (( ${+__shrink_depth} )) || __shrink_before_command || :; } 2>/dev/null; }
}

function __shrink_guard_line {
  __shrink_whole=${__shrink_line:-$1}
  __shrink_spare "$__shrink_whole" "$__shrink_last"
  __shrink_watch
  if __shrink_may_trap_subshells && __shrink_may_trap; then
    builtin setopt no_local_traps
    builtin trap "$__shrink_term" TERM
    __shrink_owns_term=1
  fi
}

function __shrink_before_prompt {
  builtin setopt local_options no_local_traps
  [[ ${functions[TRAPDEBUG]-} != *__shrink_* ]] || builtin unfunction TRAPDEBUG
}

function __shrink_after_prompt {
  __shrink_begin_line "$3"
  __shrink_spare "$3" ''
  __shrink_watch || :
}

function __shrink_is_to_reader {
  __shrink_identify 1 && [[ $claim == "$__shrink_id",* ]] || return 1
  [[ /dev/fd/9 -ef /dev/null ]] || { __shrink_identify 9 && [[ ,$claim, == *,"$__shrink_id",* ]] }
}

function __shrink_wanted {
  builtin emulate -L zsh
  local __shrink_depth=${#${funcstack:#\(eval\)}}
  __shrink_replaces=
  __shrink_has_its_locals || return 1
  local name=SHRINK_OUT_$$
  local claim=${(P)name}
  if ! builtin whence -p -- $1 >/dev/null; then
    SHRINK_RUN=(__shrink_not_found "$functrace[2]")
    [[ $1 != */* && ! -o interactive ]] && (( ! $+functions[command_not_found_handler] && ! $+functions[__shrink_own_$1] ))
    return
  fi
  __shrink_find_tie
  (( $#__shrink_tie )) && __shrink_is_lone_job $1 && __shrink_replaces=1
  [[ ${(L)SHRINK_DISABLED} == (|0|false|no|off) && -z $__shrink_replaces && -n $claim ]] || return 1
  __shrink_options=(--host "$__shrink_agent" --shell zsh $__shrink_tie)
  if ! { __shrink_may_pay "$@" && __shrink_is_to_reader && __shrink_fits_line "$@" }; then
    # The rest of a loop need not even ask.
    (( ${__shrink_rounds:-0} >= 2 && ! $+functions[__shrink_own_$1] )) && __shrink_is_quick $1 &&
      __shrink_is_looping $1 && builtin disable -f -- $1 && __shrink_spared+=($1)
    (( $#__shrink_tie )) || return 1
    __shrink_options+=(--reader none)
  fi
  [[ -x $__shrink_python && -r $__shrink_launcher && -x $__shrink_command && ${(t)PATH} == *export* ]] || return 1
  __shrink_prepare run
}

function __shrink_define {
  builtin emulate -L zsh
  local ask="{ builtin typeset -f __shrink_wanted >/dev/null && __shrink_wanted $1 \"\$@\"; } 9>&2 2>/dev/null"
  local run='"${SHRINK_RUN[@]}"' hold='{ if __shrink_may_trap; then
    builtin setopt local_options local_traps traps_async; builtin trap "$__shrink_term" TERM; fi; } 2>/dev/null'
  if (( ! $+functions[$1] && ! $+dis_functions[$1] )); then
    functions[$1]="
      if $ask; then $hold; $run $1 \"\$@\"
      elif { [[ -n \${__shrink_replaces-} ]]; } 2>/dev/null; then exec command $1 \"\$@\"
      else builtin command $1 \"\$@\"; fi"
    __shrink_defined+=($1)
  elif [[ $__shrink_agent == claude && $1 == (grep|find) && $functions[$1] == *(ugrep|bfs)* ]]; then
    functions[__shrink_own_$1]=$functions[$1]
    functions[$1]="
      if $ask && { __shrink_prepare filter; } 2>/dev/null; then
        ! __shrink_own_$1 \"\$@\" | $run $1 \"\$@\"
        return \${pipestatus[@]:0:1}
      fi
      __shrink_own_$1 \"\$@\""
  fi
}

function __shrink_undefine {
  builtin emulate -L zsh
  [[ $functions[$1] != *__shrink_wanted* ]] || (( $+functions[__shrink_own_$1] )) || builtin unfunction -- $1
}

function __shrink_hide_from_lookups {
  builtin emulate -L zsh
  local name
  for name in type which whence where command; do
    (( $+functions[$name] )) || functions[$name]="
      (builtin unfunction $name; for __shrink_name; do __shrink_undefine \"\$__shrink_name\"; done; $name \"\$@\")"
  done
}

function __shrink_define_itself {
  builtin whence -- shrink >/dev/null || [[ ! -r $__shrink_launcher ]] ||
    function shrink { "$__shrink_python" -IS "$__shrink_launcher" "$@"; }
}

function __shrink_define_installed {
  builtin emulate -L zsh
  local IFS=' ' name folder
  for name in $__shrink_defined; do
    builtin whence -p -- $name >/dev/null || __shrink_undefine $name
  done
  for name in ${=__shrink_names%% +*} sed sort uniq; do
    builtin whence -p -- $name >/dev/null && __shrink_define $name
    for folder in $__shrink_folders; do
      [[ -f $folder/$name && -x $folder/$name ]] && __shrink_define $folder/$name
    done
  done
  __shrink_define_itself
}

function __shrink_start {
  builtin emulate -L zsh
  builtin setopt no_local_traps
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
  __shrink_list_settings
  __shrink_first_settings=($__shrink_settings)
  builtin typeset -ga __shrink_defined __shrink_spared
  __shrink_identify 0 && __shrink_input=$__shrink_id
  if [[ $ZSH_EXECUTION_STRING == *'eval "$1"'* ]] && (( ! $+functions[TRAPDEBUG] )); then
    builtin trap '(( ${#funcstack[@]} )) || { builtin trap - DEBUG; __shrink_define_called "${1-}"; }' DEBUG
    return 0
  elif (( $+ZSH_EXECUTION_STRING )); then
    __shrink_define_called "$ZSH_EXECUTION_STRING"
    return 0
  elif [[ -o interactive ]]; then
    # Completion and the prompt are spared the trap.
    preexec_functions=(${preexec_functions:#__shrink_after_prompt} __shrink_after_prompt)
    precmd_functions=(__shrink_before_prompt ${precmd_functions:#__shrink_before_prompt})
  else
    __shrink_watch || return 0
  fi
  __shrink_define_installed
  (( $+functions[hash] )) || function hash {
    builtin hash "$@" || return
    if [[ ${1-} == -r ]] && __shrink_has_its_locals 2>/dev/null; then __shrink_define_installed || :; fi
  }
}

__shrink_has_its_locals && __shrink_start || :
# Only now, since a function that sets an option for itself puts the others back too.
[[ -z ${__shrink_owns_term-} ]] || builtin setopt traps_async
