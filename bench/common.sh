# shellcheck shell=bash
# What the speed benchmarks share. They exit with `status`, which a missed target sets to 1.

# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"
install_missing jq time
# ORRERY_BUILD names another build folder of the checkout.
build_folder=${ORRERY_BUILD:-build}
build "$build_folder" orrery
# shellcheck disable=SC2034 # The benchmarks run it.
orrery=$root/$build_folder/orrery
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
status=0

median() { sort -g | awk '{all[NR] = $1} END {print all[int((NR + 1) / 2)]}'; }

# median_seconds cpu|wall RUNS COMMAND...: CPU time includes the command's children.
median_seconds() {
  local TIMEFORMAT='%3U %3S' runs=$2 run
  [[ $1 == wall ]] && TIMEFORMAT='%3R 0'
  shift 2
  for ((run = 0; run < runs; run++)); do
    # A run that fails is quick, and must not pass for a fast one.
    { time "$@" >/dev/null 2>&1; } 2>&1 || { echo "This failed: $*" >&2; kill $$; }
  done | awk '{print $1 + $2}' | median
}

# in_turns ROUNDS MEASURE...: each MEASURE is the words of a command that prints one number. They take
# turns, so that a machine whose speed drifts treats all alike. Prints their medians on one line.
in_turns() {
  local rounds=$1 round measure words
  shift
  for ((round = 0; round < rounds; round++)); do
    for measure in "$@"; do
      read -ra words <<<"$measure"
      "${words[@]}" </dev/null >>"$scratch/turns $measure" || return
    done
  done
  for measure in "$@"; do
    median <"$scratch/turns $measure"
    rm "$scratch/turns $measure"
  done | paste -s
}

ratio() { awk -v a="$1" -v b="$2" 'BEGIN {printf "%.3f\n", a / b}'; }

# The CPU time of gzip -9 over the Azure conversation trace, ten times.
yardstick_seconds() {
  # shellcheck disable=SC2016 # The inner shell expands $0.
  median_seconds cpu 5 bash -c 'for _ in {1..10}; do gzip -9 <"$0"; done' "$1"
}

peak_mib() { ratio "$({ command time -f %M "$@" >/dev/null; } 2>&1 | tail -n 1)" 1024; }

# report LABEL VALUE [TARGET]: the target is an awk expression in x.
# shellcheck disable=SC2034 # The caller exits with the status.
report() {
  local verdict=${3:+met: $3}
  awk -v x="$2" "BEGIN {exit !(${3:-1})}" || { verdict="MISSED: $3"; status=1; }
  printf '%-56s %-10s %s\n' "$1" "$2" "$verdict"
}

# How many different results there are among these --out folders.
distinct_results() {
  local folder
  for folder in "$@"; do
    cat "$folder"/{summary.json,requests.csv} | cksum
  done | sort -u | wc -l
}
