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
        set -l words (command ps -ww -o ppid= -o args= -p $fish_pid | string replace -a '\012' ' ' | string split -n ' ')
        set -g __shrink_parent $words[1]
        set -g __shrink_arguments $words[3..]
    end
end

function __shrink_wanted
    set -l name SHRINK_OUT_$fish_pid
    contains -- (string lower -- "$SHRINK_DISABLED") '' 0 false no off; or return 1
    set -q $name; and set -qx PATH; and command -q -- $argv[1]; or return 1
    test -x "$__shrink_python" -a -r "$__shrink_launcher" -a -x "$__shrink_command"; or return 1
    not status is-command-substitution; or return 1
    set -g __shrink_options --host "$__shrink_agent" --reader $$name
end

function __shrink_define
    for name in $argv
        functions -q -- $name; and continue
        echo "function $name --description 'shrink wrapper'
            if functions -q __shrink_wanted; and __shrink_wanted $name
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

# A fish function cannot run in the background or stream into another, so pipes count as well as `&`.
function __shrink_is_risky
    string match -qr -- '(?<![&<>|])&(?![&>])|(?<!\|)\|(?!\|)|[\s;&|(\'"](type|which|functions)\s' " $argv "
end

function __shrink_define_mentioned
    # The line that loads shrink has a pipe of its own.
    set -l text (string replace -ra -- '\binit(\s+fish)?\s*\|\s*source\b' '' $argv)
    __shrink_is_risky $text; and return
    # fish allows no slash in a function's name, so a program that is called by its path stays raw.
    for word in (string match -ra -- '(?<![\w./+-])\w[\w.+-]*+(?!/)' $text)
        string match -q -- "* $word *" $__shrink_names; and __shrink_define $word
    end
end

function __shrink_define_installed
    __shrink_undefine
    for name in (string split -n ' ' -- $__shrink_names)
        command -q -- $name; and __shrink_define $name
    end
end

function __shrink_update_names
    test -n "$__shrink_file" -a -x "$__shrink_python" -a -r "$__shrink_launcher"; or return
    set -l stale
    test "$SHRINK_POLICY" = "$__shrink_extra"; or set stale 1
    if builtin -q path
        set -l written (path mtime -- $__shrink_file)
        for changed in (path mtime -- $__shrink_sources)
            test $changed -gt "$written"; and set stale 1
            test $changed -eq "$written" -a -w "$__shrink_file"; and set stale 1
        end
    end
    test -n "$stale"; or return
    set -l names ($__shrink_python -IS $__shrink_launcher init --names 2>/dev/null </dev/null)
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
    if not type -q shrink; and test -r $__shrink_launcher
        function shrink
            $__shrink_python -IS $__shrink_launcher $argv
        end
    end
    set -l script (string match -v -- '-*' $__shrink_arguments)[1]
    if string match -qr -- '^(-[a-zA-Z]*c|--command(=.*)?)$' '' $__shrink_arguments
        __shrink_define_mentioned "$__shrink_arguments"
    else if status is-interactive
        __shrink_define_installed
        # Each line that is typed gets the same care as the text of `fish -c`.
        function __shrink_before_line --on-event fish_preexec
            __shrink_undefine
            __shrink_define_mentioned $argv
        end
    else if test -z "$script"
        __shrink_define_installed
        function __shrink_on_new_path --on-variable PATH
            __shrink_define_installed
        end
    else if test -n "$always" -a -f "$script"
        __shrink_define_mentioned (string collect <$script)
    end
end

__shrink_start
true
