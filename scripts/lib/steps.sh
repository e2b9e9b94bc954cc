# shellcheck shell=bash disable=SC2154 # common.sh sets the variables.
# Runs a list of checks to its end, and judges the tests that were skipped.

counted=()

# choose_steps [NAME...] narrows `steps`, the script's list of functions, to those named.
choose_steps() {
  local step
  [[ ${1:-} != --help ]] || usage 0
  for step; do
    [[ " ${steps[*]} " == *" $step "* ]] || fail "there is no step $step; choose from ${steps[*]}"
  done
  (($# == 0)) || steps=("$@")
}

# Runs each step, stopping it at its first error, and fails if any did.
# A step counts as one check, and so does each test in the results that `counted` names.
run_steps() {
  local step status started passed=0 failed=0 results
  for step in "${steps[@]}"; do
    say "== $step"
    started=$SECONDS
    # Under `if` or `||`, the step would go on after an error.
    set +e
    (
      set -e
      "$step"
    )
    status=$?
    set -e
    if ((status == 0)); then ((++passed)); else ((++failed)); fi
    say "== $step $( ((status == 0)) && echo passed || echo FAILED) in $((SECONDS - started)) s"
  done
  for results in "${counted[@]}"; do
    [[ -e $results ]] || continue
    passed=$((passed + $(grep -c '<testcase .*status="run"' "$results" || true)))
    failed=$((failed + $(grep -c '<testcase .*status="fail"' "$results" || true)))
  done
  echo "$passed passed, $failed failed"
  ((failed == 0))
}

# refuse_skips RESULTS [PATTERN] fails for each test that was skipped, unless its reason is that it
# needs a GPU or matches the pattern.
refuse_skips() {
  awk -v allowed="needs a GPU${2:+|$2}" '
    /<testcase / { split($0, quoted, "\""); name = quoted[2]; skipped = /status="(notrun|disabled)"/; reason = "" }
    follows { reason = $0 }
    { follows = /: Skipped$/ }
    /<\/testcase>/ && skipped && reason !~ allowed { print name " was skipped: " reason; refused = 1 }
    END { exit refused }' "$1" >&2
}
