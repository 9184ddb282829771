#!/usr/bin/env bash
# explore.sh TREE [NAME...] [SECONDS] runs a tree's fuzzers side by side, and sums up each. What they
# learn is kept in TREE/fuzz/NAME/corpus for the next time.
set -euo pipefail
tree=$1
shift
seconds=600
names=()
for word; do
    if [[ $word =~ ^[1-9][0-9]*$ ]]; then seconds=$word; else names+=("$word"); fi
done

programs=("$tree"/tests/bin/test_fuzz_*)
known=("${programs[@]##*/test_fuzz_}")
((${#names[@]})) || names=("${known[@]}")
for name in "${names[@]}"; do
    if [[ ! -x $tree/tests/bin/test_fuzz_$name ]]; then
        echo "'$name' is neither a number of seconds nor a fuzzer; there are: ${known[*]}" >&2
        exit 2
    fi
done

export ASAN_OPTIONS=intercept_tls_get_addr=0 UBSAN_OPTIONS=print_stacktrace=1
# Older sanitizer runtimes cannot lay out their memory under a new kernel's ASLR.
launcher=()
setarch -R true 2>/dev/null && launcher=(setarch -R)

interrupted=72 # libFuzzer's status after Ctrl-C

explore() {
    local name=$1 folder=$tree/fuzz/$1 status=0 TIMEFORMAT='processor time: %0U s + %0S s'
    local command=("${launcher[@]}" "$tree/tests/bin/test_fuzz_$name")
    local options=(-max_total_time="$seconds" -timeout=300 -artifact_prefix="$folder/")
    # Its threads make counts differ from run to run, and hold memory between inputs. Leaks are
    # still found at the end.
    [[ $name != session ]] || options+=(-use_counters=0 -detect_leaks=0 -entropic=0 -max_len=1536)
    mkdir -p "$folder/corpus"
    { time "${command[@]}" "${options[@]}" "$folder/corpus"; } >"$folder/log" 2>&1 || status=$?
    if ((status == 0)); then
        echo "$name: $(sed -En 's/^#([0-9]+).*DONE +cov: ([0-9]+).*/\1 inputs, \2 edges/p' \
            "$folder/log"), $(tail -n 1 "$folder/log")"
    elif ((status != interrupted)); then
        echo "$name: FAILED, see $folder/log. To run an input again: ${command[*]} FILE"
    fi
    return "$status"
}

echo "Fuzzing for $seconds s: ${names[*]}" >&2
jobs=()
for name in "${names[@]}"; do
    explore "$name" &
    jobs+=($!)
done
status=0
for job in "${jobs[@]}"; do
    wait "$job" || status=1
done
exit "$status"
