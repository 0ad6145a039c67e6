# shellcheck shell=bash
# Runs the stages of a long script, and says how long each one took.

# duration SECONDS
duration() {
    printf '%d min %02d s' $(($1 / 60)) $(($1 % 60))
}

# stage TITLE COMMAND...
# The command is not tested with `if` or `||`, which would turn off `set -e` inside a function.
stage() {
    local title=$1 start=$SECONDS
    shift
    echo "== $title"
    "$@"
    echo "== $title: $(duration $((SECONDS - start)))"
}

# together FIRST SECOND
# Runs two functions at once, and fails if either does. The second one's output is held back until
# the first has ended, so that their lines do not mix.
together() {
    local log first second status=0
    log=$(mktemp)
    # Each gets a process group, so that an interrupt can end everything that it started.
    set -m
    "$1" </dev/null &
    first=$!
    "$2" </dev/null >"$log" 2>&1 &
    second=$!
    set +m
    trap 'kill -- "-$first" "-$second" 2>/dev/null; rm "$log"; exit 130' INT TERM
    wait "$first" || status=$?
    wait "$second" || status=$?
    trap - INT TERM
    cat "$log"
    rm "$log"
    return "$status"
}
