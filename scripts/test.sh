# shellcheck shell=bash
# The parts of `./dev test`, which sources this.

lint() {
  need_python
  need_npm
  cargo fmt --all --check
  cargo clippy --locked --all-targets -- -D warnings
  local web=()
  for manifest in web/*/Cargo.toml; do web+=(-p "handwave-$(basename "$(dirname "$manifest")")"); done
  cargo clippy --locked --all-targets --target wasm32-unknown-unknown "${web[@]}" -- -D warnings
  "$HANDWAVE_PYTHON" -m ruff check --no-cache --quiet .
  "$HANDWAVE_PYTHON" -m mypy --strict --cache-dir "$target/mypy" crates
  npm run --silent check
}

rust_tests() {
  need_services
  need_python
  need_recordings
  cargo test --locked "$@"
}

# With `release`, they get the site as `./dev build` makes it, and a binary that holds it. Otherwise the binary reads
# an everyday build from dist/, which is ready sooner.
browser_tests() {
  need_browser
  need_recordings
  local built=$target/debug options=()
  if [ "$1" = release ]; then
    release_site dist
    export HANDWAVE_SITE=$PWD/dist
    options=(--features rust-embed/debug-embed)
  else
    site build --webgpu "$1" dist
    seal dist
  fi
  # With the examples, the libraries have the features that `cargo test` gave them.
  cargo build --locked --profile test --bin handwave --examples "${options[@]}"
  unset HANDWAVE_SITE
  # Copies, so that another build cannot swap them while the tests run.
  rm -rf "$target/tested"
  mkdir -p "$target/tested/examples"
  cp "$built/handwave" "$target/tested"
  cp "$built"/examples/{listen,room} "$target/tested/examples"
  HANDWAVE=$target/tested/handwave npx playwright test "${@:2}"
}

test_part() {
  need_rust
  local name=${1:-}
  case $name in
    "")
      lint
      rust_tests
      browser_tests release
      ;;
    lint) lint ;;
    rust) rust_tests "${@:2}" ;;
    browser) browser_tests release "${@:2}" ;;
    # These run the binary, so they are that package's.
    server) rust_tests --test server "${@:2}" ;;
    cli) rust_tests --test commands "${@:2}" ;;
    release) browser_tests release tests/release.spec.js "${@:2}" ;;
    gpu) browser_tests now tests/gpu.spec.js "${@:2}" ;;
    *)
      if [ -f "crates/$name/Cargo.toml" ]; then
        need_python
        need_recordings
        cargo test --locked -p "handwave-$name" "${@:2}"
      elif [ -f "tests/$name.spec.js" ]; then
        browser_tests never "tests/$name.spec.js" "${@:2}"
      else
        fail "there is no part named $name; name lint, rust, browser, a folder in crates/, or a NAME.spec.js in tests/"
      fi
      ;;
  esac
}
