#!/usr/bin/env bash
# Fuzzes each parser, or the named ones, for so many seconds. What fails is written to $work/faults.
set -euo pipefail
secs=${1:-60}
work=${CARGO_TARGET_DIR:-$PWD/target}/fuzz
parsers=("${@:2}")
[ ${#parsers[@]} -gt 0 ] || mapfile -t parsers < <(ls crates/fuzz/findings)

# A sanitizer needs a nightly compiler, and no code of Handwave's own is unsafe.
options=(--fuzz-dir crates/fuzz --target-dir "$work" --features fuzzing --sanitizer none --release --codegen-units 16)
CARGO_PROFILE_RELEASE_OVERFLOW_CHECKS=true CARGO_PROFILE_RELEASE_DEBUG=false cargo fuzz build "${options[@]}" parsers
status=0
for parser in "${parsers[@]}"; do
  mkdir -p "$work/corpus/$parser" "$work/faults"
  HANDWAVE_PARSER=$parser "$work/$(rustc --print host-tuple)/release/parsers" \
    "$work/corpus/$parser" "crates/fuzz/findings/$parser" -max_total_time="$secs" -max_len=20000 \
    -timeout=10 -rss_limit_mb=2048 -artifact_prefix="$work/faults/$parser-" >"$work/$parser.log" 2>&1 || status=1
  echo "$parser: $(grep -a -m1 -A1 -E '^Done|panicked|ERROR' "$work/$parser.log" | xargs -d '\n')"
done
exit $status
