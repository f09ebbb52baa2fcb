# shellcheck shell=bash
# Which programs get a function, and whether a call is worth starting Python for, in bash and zsh.
# shrink/routes/functions.py describes the same rules, and a test compares them.
# shellcheck disable=SC2154,SC2034 # variables that the shell's own file shares

# Sets `bare` to the text without comments, heredoc bodies and quoted text, apart from quoted plain words.
# Fails if the text ends inside one of those, or inside brackets. A shell's string operations take time in
# proportion to the whole string, so it also fails past 4,000 bytes, not counting heredoc bodies.
function __shrink_strip {
  local IFS=$'\n' rest part open='' ends='' quoted='' globbing=$- size=0
  builtin set -f
  # shellcheck disable=SC2086 # one line each
  builtin set -- $1
  [[ $globbing == *f* ]] || builtin set +f
  IFS=$' \t\n' bare=''
  for rest in "$@"; do
    if [[ -n $ends && $open != *[\'\"] ]]; then
      [[ ${rest#"${rest%%[!$'\t']*}"} != "${ends%%$'\n'*}" ]] || ends=${ends#*$'\n'}
      continue
    fi
    (((size += ${#rest}) <= 4000)) || return 1
    while [[ -n $rest ]]; do
      case $open in
      *\') part=${rest%%\'*} quoted+=$part ;;
      *\") part=${rest%%[\"\\\$\`]*} quoted+=$part ;;
      *) part=${rest%%[\'\"\\\`\(\)\<\#]*} bare+=$part ;;
      esac
      rest=${rest:${#part}}
      [[ -z $rest ]] || __shrink_take_special || continue 2
    done
    if [[ $open == *[\'\"] ]]; then quoted+=' '; else bare+=';'; fi
  done
  [[ -z $ends$open ]]
}

# Moves the loop above past the character at the start of `rest`. Fails at a line that continues.
function __shrink_take_special {
  local first=${rest:0:1}
  rest=${rest:1}
  case ${open#"${open%?}"}$first in
  \'\' | \"\")
    [[ $quoted != *[!A-Za-z0-9._/+-]* ]] || quoted=%
    bare+=$quoted open=${open%?} quoted=''
    ;;
  *\\)
    [[ -n $rest ]] || return 1
    if [[ $open == *\" || $rest != [A-Za-z]* ]]; then rest=${rest:1} bare+=%; fi
    ;;
  \"\$) if [[ $rest == \(* ]]; then rest=${rest:1} bare+='$;' open+='('; else quoted+=' '; fi ;;
  \`\` | \(\)) open=${open%?} bare+=';' ;;
  *\`) open+=$first bare+='$;' ;;
  *\()
    [[ $bare == *[\$\<\>=] ]] || __shrink_features+='subshell '
    open+=$first bare+=';'
    ;;
  *\)) bare+=';' ;;
  *[\'\"]) open+=$first quoted='' ;;
  *\#) if [[ " $bare" == *[[:space:]\;\&\|] ]]; then rest=''; else bare+=%; fi ;;
  *)
    bare+=$first
    [[ $rest == \<* && $open != *'((' ]] || return 0
    rest=${rest:1} bare+=$first
    [[ $rest != \<* ]] || { rest=${rest:1} && return 0; }
    part=${rest#-}
    part=${part#"${part%%[![:space:]]*}"}
    part=${part%%[[:space:]\;\&\|\<\>\)]*}
    ends+=${part//[\'\"\\]/}$'\n'
    ;;
  esac
}

# Whether a program has, or may have, a rule. shells/functions.py explains the marked names.
function __shrink_covers {
  [[ ${#1} -lt 200 && $1 == [!+-]* && $1 != *[!A-Za-z0-9._/+-]* && $1 != */ ]] || return 1
  [[ $__shrink_names != *" ${1##*/} "* ]] || return 0
  [[ $__shrink_names != *' +own '* || $1 != [!/]*/* ]] || return 0
  [[ $__shrink_names == *' +others '* && $__shrink_names != *" -${1##*/} "* ]] || return 1
  [[ $1 == */* ]] || ! PATH=/dev/null builtin type -- "$1" >/dev/null 2>&1
}

# Whether the arguments of a call can match a rule. The first word is " " to ask this only of the programs
# that can run a script, or "" to ask it of any.
function __shrink_may_match {
  local word name=${2##*/} first=${2##*/}
  [[ $__shrink_names == *" +$name+$1"* && $# -lt 40 ]] || return 0
  builtin shift 2
  for word in "$@"; do
    [[ $word == *[!=]* && ${#word} -lt 200 ]] || continue
    [[ $__shrink_names != *" +$first+${word%%=*} "* && $__shrink_names != *" +$name+${word%%=*} "* ]] || return 0
    if __shrink_covers "$word"; then
      name=${word##*/}
      [[ $__shrink_names == *" +$name+"* ]] || return 0
    fi
  done
  return 1
}

# Programs that a loop may call hundreds of times, for a line or two each.
function __shrink_is_quick {
  [[ ' grep egrep fgrep rg head tail cat ls find git ' == *" $1 "* ]]
}

# Whether a call prints a line or so for each file that it is given.
function __shrink_is_brief {
  local word brief=''
  for word in "$@"; do
    case $1:$word in
    *grep:--recursive | *grep:-[rR]* | *grep:-[!-]*[rR]*) return 1 ;;
    *grep:--count | *grep:-[clLm]* | *grep:-[!-]*[clLm]* | head:-[1-9] | tail:-[1-9]) brief=1 ;;
    head:-n[1-9] | tail:-n[1-9] | head:[1-9] | tail:[1-9]) brief=1 ;;
    esac
  done
  [[ -n $brief ]]
}

# Goes through the commands of `bare`.
function __shrink_note_commands {
  local word text words='' piped='' producer='' redirected=''
  text=${bare//[\*\?\[\]]/%}
  for word in '&&' '||'; do text=${text//"$word"/;}; done
  if [[ $text == *[\<\>]* ]]; then
    for word in ' 2>&1' ' 2>/dev/null' ' 2> /dev/null' ' 2>>/dev/null'; do text=${text//"$word"/ }; done
    for word in '>&' '&>' '<&' '>|'; do text=${text//"$word"/>}; done
    text=${text//\</ % }
    text=${text//\>/ > }
  fi
  text=${text//'|&'/|}
  [[ $text != *\&* ]] || __shrink_features+='background '
  text=${text//[\;\&]/ ; }
  text=${text//\|/ | }
  for word in $text; do
    case ${words:+in}:$word in
    in:\; | in:\| | in:\{)
      # shellcheck disable=SC2086 # its words
      __shrink_note_command "$word" $words
      words='' redirected='' piped=''
      if [[ $word == \| ]]; then piped=1; else producer=''; fi
      ;;
    :\|) piped=1 ;;
    *:\>) redirected=1 words+=' %' ;;
    in:*) words+=" $word" ;;
    :\! | :eval) __shrink_features+='indirect ' ;;
    :while | :until) loops+=x ;;
    :\; | :\{ | :if | :then | :elif | :else | :do | :time | :noglob | :*=*) ;;
    *) words=$word ;;
    esac
  done
}

# Takes what ends a command, and then its words.
function __shrink_note_command {
  local end=$1 name=$2
  builtin shift
  __shrink_last=$name
  case $name in
  type | which | hash | whence | where) __shrink_features+='lookup ' ;;
  command) [[ ${2-} != -*[vV] ]] || __shrink_features+='lookup ' ;;
  source | .) [[ ${2-} == *bin/activate ]] || __shrink_features+='source ' ;;
  trap) __shrink_features+='trap ' ;;
  for | select | repeat) loops+=x ;;
  done) loops=${loops%x} ;;
  shrink) __shrink_features+='shrink ' && return 0 ;;
  esac
  if [[ -n $piped ]]; then __shrink_features+="|$name "; else producer=$name; fi
  [[ $__shrink_programs != *" $name "* ]] || __shrink_features+="+$name "
  __shrink_programs+="$name "
  if [[ -z $piped ]]; then
    # The words may go on after a substitution.
    __shrink_covers "$name" && { [[ $words == *\$ ]] || __shrink_may_match '' "$@"; } || producer=''
    [[ $end != \| || ' ps pgrep pstree top ' != *" $name "* ]] || __shrink_line='' # they would list Python
  fi
  [[ $end != \| && -z $redirected ]] || return 0
  if [[ -z $piped ]]; then
    [[ -n $producer ]] || return 0
    if [[ -n $loops ]] && __shrink_is_quick "$name"; then
      __shrink_features+="loop:$name "
      ! __shrink_is_brief "$@" || return 0
    fi
  elif __shrink_selects "$name"; then
    [[ -n $producer && ' cat head tail ' != *" $producer "* ]] || return 0
    [[ -z $loops ]] || ! __shrink_is_quick "$producer" || return 0
    __shrink_ends+="$name "
  else
    [[ $name != cat && $__shrink_names == *" $name "* ]] && __shrink_may_match '' "$@" || return 0
  fi
  __shrink_called+="$name "
}

function __shrink_selects {
  [[ ' head tail sed grep rg sort uniq ' == *" $1 "* ]]
}

# Takes a text, and "x" if that is known to stand in a loop. Sets:
#   __shrink_line      what the agent typed, or nothing if its pipelines must all stay exact
#   __shrink_programs  the programs in it
#   __shrink_called    those that deserve a function
#   __shrink_ends      those that select lines in a pipeline whose producer may have a rule
#   __shrink_last      the program that surely runs last and only once, if there is one
#   __shrink_features  any of: background, lookup, source, trap, shrink, heredoc, compound, subshell,
#                      indirect, |PROGRAM if that is piped into, +PROGRAM if it is repeated, loop:PROGRAM
function __shrink_read {
  [[ -z ${ZSH_VERSION-} ]] || builtin emulate -L sh -o bash_rematch
  local LC_ALL=C IFS=$' \t\n' bare before word loops=${2-} goes_on=''
  # shellcheck disable=SC2016 # a pattern
  local literal='(^|[[:space:];&])eval (('\''[^'\'']*'\''|"([^"\\$`]|\\.)*"|\\.)+)([[:space:];]|$)'
  __shrink_line=$1 __shrink_programs=' ' __shrink_called=' ' __shrink_ends=' ' __shrink_features=' '
  __shrink_last=''
  # Agents wrap the line in `eval`. The word holds no expansion, so evaluating it only unquotes it.
  if [[ $1 == *eval\ [\'\"]* && $1 =~ $literal ]]; then
    word=${BASH_REMATCH[2]}
    before=${1%%"eval ${word:0:200}"*}
    if __shrink_strip "$before" && __shrink_strip "$before % ${1:${#before}+5+${#word}}"; then
      __shrink_note_commands
      [[ $__shrink_last == pwd || $__shrink_last == % ]] || goes_on=1
      __shrink_features=${__shrink_features//source/}
      builtin eval "word=$word"
      [[ $__shrink_features != *\|* ]] && __shrink_line=$word || __shrink_line=''
      builtin set -- "$word"
    fi
  fi
  __shrink_strip "$1" || __shrink_features+='background compound ' __shrink_line=''
  __shrink_note_commands
  [[ $bare != *\<\<* ]] || __shrink_features+='heredoc '
  case " ${bare//;/ } $1" in *[\(\`\{\|]* | *'&&'* | *' do '* | *' then '* | *' eval '*) __shrink_features+='compound ' ;; esac
  case $goes_on$loops$__shrink_features in
  [1x]* | *' indirect '* | *' trap '* | *' source '* | *" +$__shrink_last "*) __shrink_last='' ;;
  esac
}

# For a `-c` shell: only what its text calls, and nothing if a function could change what the text does.
function __shrink_define_called {
  [[ -z ${ZSH_VERSION-} ]] || builtin emulate -L sh
  local IFS=' ' word
  __shrink_read "$1"
  __shrink_has_one_line=1
  [[ $__shrink_features != *' shrink '* ]] || __shrink_define_itself
  for word in $__shrink_called; do
    # zsh's `exec` would run a function rather than replace the shell.
    if [[ $__shrink_features == *' background '* || $__shrink_features == *' lookup '* ]] ||
      [[ -n ${ZSH_VERSION-} && $1 == *"exec $word"* ]]; then
      __shrink_undefine "$word"
    else
      __shrink_define "$word"
    fi
  done
  [[ $__shrink_called != ' ' ]] || return 0
  [[ $__shrink_features != *' source '* ]] || __shrink_hide_from_lookups
  __shrink_guard_line "$1"
}

# Whether a call may stand in a subshell, on a line that sets no trap of its own.
function __shrink_may_trap_subshells {
  [[ $__shrink_features == *' subshell '* && $__shrink_features != *' trap '* && $__shrink_features != *' source '* ]]
}

# Whether a background subshell has nothing to run but this call, so that `$!` should be the program.
function __shrink_is_lone_job {
  __shrink_learn_line && [[ $__shrink_programs == *" $1 "* && $__shrink_features != *' compound '* ]] &&
    ! builtin alias -- "$1" >/dev/null
}

# Whether the arguments of a call leave any chance of output that is worth the start of Python. A loop's
# quick calls get two chances.
function __shrink_may_pay {
  local word
  if __shrink_is_quick "$1" && __shrink_is_looping "$1"; then
    ((${__shrink_rounds:-0} < 2)) && ! __shrink_is_brief "$@" || return 1
    __shrink_rounds=$((${__shrink_rounds:-0} + 1))
  fi
  for word in "$@"; do
    case $1:${2-}:$word in
    *:--) break ;;
    *grep:*:--quiet | *grep:*:--silent | rg:*:--quiet | git:diff:--quiet) return 1 ;;
    *grep:* | rg:*) [[ $word != -*q* || $word == --* || $word == *[!A-Za-z0-9-]* ]] || return 1 ;;
    esac
  done
  __shrink_may_match ' ' "$@"
}

# Whether the call's place on the line allows its output to be reduced. Adds to __shrink_options.
function __shrink_fits_line {
  [[ -z ${__shrink_has_one_line-} || $1 != "$__shrink_last" || $__shrink_depth -gt 2 ]] ||
    __shrink_options+=(--place last)
  if ! __shrink_is_fed; then
    # These have a function only for the end of a pipeline.
    [[ $__shrink_names == *" $1 "* ]] || ! __shrink_selects "$1"
    return
  fi
  __shrink_learn_line || return 1
  # bash feeds a heredoc through a pipe.
  [[ $__shrink_features != *' heredoc '* || $__shrink_features == *" |$1 "* ]] || return 0
  [[ -n $__shrink_line && $1 != cat ]] || return 1
  [[ $__shrink_ends == *" $1 "* ]] || ! __shrink_selects "$1" || return 1
  __shrink_options+=(--line "$__shrink_line")
}

# Sets SHRINK_RUN to the words that start a verb of shrink. bash shows that name when it reports a crash.
function __shrink_prepare {
  local IFS=$'\n'
  SHRINK_RUN=("$__shrink_python" -IS "$__shrink_launcher" "$1" "${__shrink_options[@]}" --)
  __shrink_list_settings
  [[ "${__shrink_settings[*]-}" == "${__shrink_first_settings[*]-}" ]] ||
    SHRINK_RUN=(__shrink_set_apart "${SHRINK_RUN[@]}")
}

# Starts shrink with the HOME and the like that the shell began with. The command's own values travel as
# SHRINK_OWN_VALUE_NAME, which is "=VALUE", or empty for a variable that the command should not have.
function __shrink_set_apart {
  (
    {
      local word name
      for word in ${__shrink_first_settings[@]+"${__shrink_first_settings[@]}"}; do
        builtin export "SHRINK_OWN_VALUE_${word%%=*}="
      done
      for word in ${__shrink_settings[@]+"${__shrink_settings[@]}"}; do
        name=${word%%=*}
        __shrink_is_exported "$name" || continue
        builtin export "SHRINK_OWN_VALUE_$name==${word#*=}"
        builtin unset "$name" && builtin unset "$name" # a value for this call may hide the shell's own
      done
      for word in ${__shrink_first_settings[@]+"${__shrink_first_settings[@]}"}; do builtin export "${word?}"; done
    } 2>/dev/null
    exec "$@"
  )
}

# For a shell that is being ended by a signal. An agent takes its result when the shell has gone, so this has
# the given process print what it holds, and waits up to a second and a half for its end.
function __shrink_linger {
  local word
  for word in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15; do
    builtin kill -s URG "$1" && PATH=/bin:/usr/bin:$PATH command sleep 0.1 || return 0
  done
}

# A stored copy of this script has the names for the policies that were there when it was written. If their
# text differs now, shrink is asked, and its answer is kept beside that text for later shells.
function __shrink_update_names {
  [[ -z ${ZSH_VERSION-} ]] || builtin emulate -L sh
  [[ -n $__shrink_file && -x $__shrink_python && -r $__shrink_launcher ]] || return 0
  local text='' part file names folder=${PWD-} kept=${XDG_CACHE_HOME:-${HOME-}/.cache}/shrink/names
  builtin set -- "$__shrink_org/policy.toml" "$__shrink_org"/policy.d/*.toml \
    "${XDG_CONFIG_HOME:-${HOME-}/.config}/shrink/policy.toml" \
    "${XDG_STATE_HOME:-${HOME-}/.local/state}/shrink/trusted.json"
  [[ -z ${SHRINK_POLICY-} ]] || builtin set -- "$@" "$SHRINK_POLICY" "$SHRINK_POLICY"/*.toml "$SHRINK_POLICY"/*/*.toml
  while [[ $folder == */* && ! -f $folder/.shrink.toml ]]; do folder=${folder%/*}; done
  for file in "$@" "$folder/.shrink.toml"; do
    # A project counts without a record of trust only where an organisation vouches for its path.
    [[ -f $file && -r $file && ($file != */.shrink.toml || $text == *paths*) ]] || continue
    IFS='' builtin read -r -d '' part <"$file" || text+=$part
  done
  part=''
  [[ ! -r ${__shrink_file%/*}/policies ]] || IFS='' builtin read -r -d '' part <"${__shrink_file%/*}/policies" || :
  [[ $part != "$text" ]] || return 0
  text=$__shrink_names$text
  [[ ! -f $kept || ! -r $kept ]] || IFS='' builtin read -r -d '' part <"$kept" || :
  names=${part%%$'\n'*}
  if [[ $part != "$names"$'\n'"$text" ]]; then
    names=$("$__shrink_python" -IS "$__shrink_launcher" init --names 2>/dev/null </dev/null)
    [[ -z $names || ! -f $kept || ! -w $kept ]] || builtin printf '%s\n%s' "$names" "$text" >|"$kept"
  fi
  [[ -z $names ]] || __shrink_names=" $names "
}
