#!/usr/bin/env bash
# Trunk's last step: builds the WebGPU worker into the site, shrinks the other binaries, and writes the service worker.
set -euo pipefail
[ -z "${HANDWAVE_QUICK:-}" ] || exit 0
site=$TRUNK_STAGING_DIR
target=${CARGO_TARGET_DIR:-target}
made=$target/site-parts
mkdir -p "$made"

# Runs the rest of its arguments only if the first file has changed since they last ran.
if_changed() {
  local stamp sum
  stamp=$made/$(basename "$1").sum
  sum=$(cksum <"$1")
  shift
  [ "$sum $*" != "$(cat "$stamp" 2>/dev/null)" ] || return 0
  "$@"
  echo "$sum $*" >"$stamp"
}

cargo build --locked --profile small --target wasm32-unknown-unknown -p handwave-engine-gpu
gpu=$target/wasm32-unknown-unknown/small/engine-gpu.wasm
if_changed "$gpu" wasm-bindgen --target no-modules --no-typescript --remove-name-section --out-dir "$made" "$gpu"
cp "$made/engine-gpu.js" "$made/engine-gpu_bg.wasm" "$site"

if command -v wasm-opt >/dev/null; then
  for name in handwave-app engine jobs studio join embed; do
    file=${name}_bg.wasm
    cp "$site/$file" "$made/$file"
    # Functions with like names compress better side by side. Higher levels inline, which compresses worse.
    if_changed "$made/$file" wasm-opt -O1 --reorder-functions-by-name --strip-debug --strip-producers \
      --enable-simd --enable-bulk-memory --enable-nontrapping-float-to-int -o "$made/$file.small" "$made/$file"
    cp "$made/$file.small" "$site/$file"
  done
else
  echo "wasm-opt (binaryen) is not installed, so the site is larger than it could be." >&2
fi
bash scripts/seal-site.sh "$site"
