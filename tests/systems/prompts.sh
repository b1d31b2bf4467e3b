# shellcheck shell=bash
# Sourced by the tests that start the host in a place of their own.
# shellcheck source=tests/tools.sh
source "$(dirname "${BASH_SOURCE[0]}")/../tools.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# expect_prompts COMMAND...: the command starts the host, with $scratch as its home and its folder.
expect_prompts() {
    mkdir "$scratch/prompts"
    echo "Greet \$ARGUMENTS." >"$scratch/prompts/greet.md"
    host=("$@")
    expect 'plan semanal' '{"name":"weekly-meal-plan","arguments":{"cuisine":"italiana"}}'
    expect 'Greet ' '{"name":"greet"}' prompts
}

# expect TEXT PARAMETERS [PLUGIN]
expect() {
    local answers
    # A server waits only so long for a plugin, and compiling may take longer under an emulator.
    "${host[@]}" list ${3:+--plugin "$3"} >/dev/null
    answers=$("${host[@]}" serve "${@:3}" <<JSON
{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"prompts/get","params":$2}
JSON
    )
    grep -q "\"id\":2,\"result\":.*$1" <<<"$answers" || fail "no answer holds \"$1\": $answers"
}
