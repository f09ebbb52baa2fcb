# shrink's functions for fish 3.4 and later. `shrink init fish` prints the __shrink_* settings, then this.
# shrink.bash has the same parts, and gives the reasons that both share.

# fish applies a function's redirections only to the programs that it starts, so `shrink run` compares.
function __shrink_claim_streams
    set -l ids
    if test -z "$SHRINK_PORTABLE" -a -d /proc/$fish_pid/fd; and command -q stat
        set ids (command stat -L -c %d:%i /proc/$fish_pid/fd/1 /proc/$fish_pid/fd/2 2>/dev/null)
    end
    if test (count $ids) -ne 2
        set -l describe '{ stat -c %d:%i - || stat -f %d:%i; }'
        /bin/sh -c "$describe <&1 >&2 2>/dev/null" 2>| read -l out
        /bin/sh -c "$describe <&2 2>/dev/null" | read -l err
        set ids "$out" "$err"
    end
    set -gx SHRINK_OUT_$fish_pid "$ids[1],$ids[2]"
end

# Sets __shrink_parent and __shrink_arguments, which fish has no variables for.
function __shrink_inspect_self
    if test -z "$SHRINK_PORTABLE" -a -r /proc/$fish_pid/stat
        read -la stat </proc/$fish_pid/stat
        set -g __shrink_parent $stat[4]
        set -g __shrink_arguments (string split0 </proc/$fish_pid/cmdline)[2..]
    else if command -q ps
        # BSD ps writes a newline in an argument as \012.
        set -l words (command ps -ww -o ppid= -o args= -p $fish_pid | string replace -a '\012' ';' | string split -n ' ')
        set -g __shrink_parent $words[1]
        set -g __shrink_arguments $words[3..]
    end
end

function __shrink_list_settings
    for name in (set -nx | string match -r '^(?:HOME|TMPDIR|(?:XDG|LD|DYLD)_.*)$')
        echo "$name=$$name"
    end
end

function __shrink_may_match
    string match -q -- "* +$argv[1]+ *" $__shrink_names; or return 0
    set -l known (string split ' ' -- $__shrink_names)
    set -l name $argv[1]
    for word in (string replace -r -- '=.*|^.*/' '' $argv[2..] '' | string match -r -- '.+')
        contains -- "+$argv[1]+$word" $known; or contains -- "+$name+$word" $known; and return 0
        contains -- $word $known; or continue
        set name $word
        contains -- "+$name+" $known; or return 0
    end
    contains -- +own $known
end

function __shrink_wanted
    set -l name SHRINK_OUT_$fish_pid
    contains -- (string lower -- "$SHRINK_DISABLED") '' 0 false no off; or return 1
    set -q $name; and set -qx PATH; and command -q -- $argv[1]; or return 1
    test -x "$__shrink_python" -a -r "$__shrink_launcher" -a -x "$__shrink_command"; or return 1
    not status is-command-substitution; and __shrink_may_match $argv; or return 1
    # A command's own HOME or LD_PRELOAD must not reach shrink.
    test "$(__shrink_list_settings)" = "$__shrink_first_settings"; or return 1
    set -g __shrink_options --host "$__shrink_agent" --shell fish --reader $$name
    contains -- $argv[1] $__shrink_piped; or return 0
    # A call inside a function or a sourced file is not the one that the line shows.
    test (status stack-trace | string match -r '^(in function|from sourcing)' | count) -le 4; or return 1
    set -a __shrink_options --line "$__shrink_line"
end

function __shrink_define
    for name in $argv
        functions -q -- $name; and continue
        echo "function $name --description 'shrink wrapper'
            if functions -q __shrink_wanted; and __shrink_wanted $name \$argv
                \$__shrink_python -IS \$__shrink_launcher run \$__shrink_options -- $name \$argv
            else
                command $name \$argv
            end
        end" | source
        set -ga __shrink_defined $name
    end
end

function __shrink_undefine
    for name in $__shrink_defined
        functions -- $name | string match -q '*__shrink_wanted*'; and functions -e -- $name
    end
    set -g __shrink_defined
end

# The text without comments and quoted text. A substitution inside double quotes is code, so that stays.
function __shrink_strip
    string replace -ra -- '\\\\.|\'(?:[^\'\\\\]|\\\\.)*+\'|"(?:[^"\\\\$]|\\\\.|\$(?!\())*+"|(?<!\S)#[^\n]*' % "$argv"
end

# Whether a program has, or may have, a rule. fish allows no slash in a function's name.
function __shrink_covers
    string match -q -- "* $argv *" $__shrink_names; and return
    string match -q -- '* +others *' $__shrink_names; and not string match -q -- "* -$argv *" $__shrink_names
    and not builtin -q -- $argv; and test $argv != shrink
end

# A fish function cannot run in the background or stream into another, so a name that stands before a pipe
# gets none, and neither does any on a line that pipes a block.
function __shrink_define_called
    # The line that loads shrink has a pipe of its own.
    set -g __shrink_line (string replace -ra -- '\binit(\s+fish)?\s*\|\s*source\b' '' "$argv" | string collect)
    set -l bare (__shrink_strip "$__shrink_line" | string join ';' | string replace -ra -- '&&|\|\||[()]' ';')
    set -l start '(?:^|[;|])\s*(?:(?:and|or|not|if|else|while|begin|time|!|\w+=\S*)\s+)*'
    set -l risk '(?<![&<>|])&(?![&>|])|\bend\b[^;]*\||\bfunction\s.*\||'$start'(type|which|functions)\s'
    string match -qr -- $risk "$bare"; and return
    set -l feeding (string match -rga -- $start'([\w.+-]++)(?=[^;|]*\|)' "$bare")
    set -g __shrink_piped (string match -rga -- '\|\s*([\w.+-]++)' "$bare")
    for word in (string match -rga -- $start'(\w[\w.+-]*+)(?![/=])' "$bare")
        contains -- $word $feeding; and continue
        if not contains -- $word $__shrink_piped
            __shrink_covers $word; and __shrink_define $word
        else if contains -- $word head tail sed grep rg sort uniq
            and not string match -qr -- '^(ps|pgrep|pstree|top)$' '' $feeding
            for producer in (string match -rv -- '^(cat|head|tail|sed|grep|rg|sort|uniq)$' $feeding) $feeding[1]
                not contains -- $producer cat head tail; and __shrink_covers $producer; and __shrink_define $word
            end
        end
    end
end

function __shrink_update_names
    test -n "$__shrink_file" -a -x "$__shrink_python" -a -r "$__shrink_launcher"; or return
    set -l config $XDG_CONFIG_HOME ~/.config
    set -l state $XDG_STATE_HOME ~/.local/state
    set -l cache $XDG_CACHE_HOME ~/.cache
    set -l kept $cache[1]/shrink/names
    set -l files $__shrink_org/{policy.toml,policy.d/*.toml} $config[1]/shrink/policy.toml $state[1]/shrink/trusted.json
    set -a files $SHRINK_POLICY{,/policy.toml,/policy.d/*.toml}
    set -l folder $PWD
    while test -n "$folder" -a ! -f "$folder/.shrink.toml"
        set folder (string replace -r '/[^/]*$' '' -- $folder)
    end
    set -l text ''
    set -l part
    for file in $files $folder/.shrink.toml
        test $file != $folder/.shrink.toml; or string match -q -- '*paths*' $text; or continue
        test -f $file -a -r $file; and read -z part <$file; and set text "$text$part"
    end
    set -l written (string replace -r '[^/]*$' policies -- $__shrink_file)
    set part ''
    test -r $written; and read -z part <$written
    test "$part" = "$text"; and return
    set text "$__shrink_names$text"
    test -f $kept -a -r $kept; and read -z part <$kept
    set -l names (string split -m1 \n -- "$part")[1]
    if test "$part" != "$names"\n"$text"
        set names ($__shrink_python -IS $__shrink_launcher init --names 2>/dev/null </dev/null)
        test -n "$names" -a -f $kept -a -w $kept; and printf '%s\n%s' $names $text >$kept
    end
    test -z "$names"; or set -g __shrink_names " $names "
end

function __shrink_start
    set -l always
    test -z "$__shrink_host"; or set -g __shrink_agent $__shrink_host
    if test "$__shrink_claim" = always
        set -e SHRINK_READER SHRINK_OUT_$fish_pid __shrink_claim
        set always 1
    end
    __shrink_inspect_self
    test -n "$SHRINK_READER"; or set -gx SHRINK_READER $__shrink_parent
    test -n "$__shrink_parent" -a "$SHRINK_READER" = "$__shrink_parent"; or return
    set -q SHRINK_OUT_$fish_pid; or __shrink_claim_streams
    __shrink_update_names
    set -g __shrink_first_settings "$(__shrink_list_settings)"
    if not type -q shrink; and test -r $__shrink_launcher
        function shrink
            $__shrink_python -IS $__shrink_launcher $argv
        end
    end
    set -l script (string match -v -- '-*' $__shrink_arguments)[1]
    if string match -qr -- '^(-[a-zA-Z]*c|--command(=.*)?)$' '' $__shrink_arguments
        __shrink_define_called (string replace -r -- '^(-\S+ )*?(-[a-zA-Z]*c |--command[= ])' '' "$__shrink_arguments" | string collect)
    else if status is-interactive
        # Each line that is typed gets the same care as the text of `fish -c`.
        function __shrink_before_line --on-event fish_preexec
            __shrink_undefine
            __shrink_define_called $argv
        end
    else if test -n "$always" -a -f "$script"
        __shrink_define_called (string collect <$script)
    end
    # A fish that reads stdin cannot see its line, and `make | head -1` would never end. It stays raw.
end

__shrink_start
true
