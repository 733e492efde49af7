# Completions of tracemill for fish.

# Whether the cursor is in this command, and at this place if one is given: an operand's position,
# or `target` for what follows `--`.
function __tracemill_at --argument-names command place
    set -l operands
    set -l is_value false
    for word in (commandline -opc)[2..]
        if $is_value
            set is_value false
        else if test "$word" = --
            test "$operands[1]" = "$command" -a "$place" = target
            return
        else if contains -- $word $__tracemill_valued
            set is_value true
        else if not string match -qr -- '^-.' $word
            set -a operands $word
        end
    end
    test "$operands[1]" = "$command"; or return
    test -z "$place"; and return
    not $is_value; and test "$place" = (count $operands)
end

function __tracemill_target
    set -l words (commandline -opc)
    set -e words[1..(contains -i -- -- $words)]
    set -l typed (commandline -ct)
    complete -C (string join -- ' ' (string escape -- $words) "$typed")
end

complete -c tracemill -f
# @TABLES@
