# shellcheck shell=bash
# Installs what is missing into the user's cache folder, and puts it on PATH. `dev` sources this.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/handwave
toolchain=$cache/toolchain
export PATH=$toolchain/bin:$PATH

fail() {
  echo "dev: $*" >&2
  exit 1
}

# Rust with its wasm target.
need_rust() {
  if [ -x "$toolchain/bin/rustc" ]; then
    :
  elif command -v micromamba >/dev/null; then
    echo "Installing Rust, Trunk and Binaryen into $toolchain" >&2
    rm -rf "$toolchain"
    micromamba create --yes --quiet --prefix "$toolchain" --channel conda-forge \
      rust=1.96 rust-std-wasm32-unknown-unknown=1.96 trunk=0.21.14 binaryen >&2
  elif command -v rustup >/dev/null; then
    rustup target list --installed | grep -q wasm32-unknown-unknown || rustup target add wasm32-unknown-unknown
  else
    fail "building needs rustup (https://rustup.rs) or micromamba, and neither is installed"
  fi
}

need_trunk() {
  command -v trunk >/dev/null || cargo install trunk --version 0.21.14 --locked --debug --root "$toolchain"
}

install_packages() {
  [ $# -gt 0 ] || return 0
  command -v apt-get >/dev/null || fail "the tests need these, which are not installed: $*"
  local root=()
  [ "$(id -u)" = 0 ] || root=(sudo)
  "${root[@]}" apt-get update -qq >&2
  "${root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >&2
}

# The browsers, the sound server and the proxy that the browser tests start, and the npm packages that drive them.
need_browser() {
  local missing=()
  command -v "${CHROMIUM:-chromium}" >/dev/null || missing+=(chromium)
  command -v "${CHROMIUM:-chromium-headless-shell}" >/dev/null || missing+=(chromium-headless-shell)
  command -v "${FIREFOX:-firefox-esr}" >/dev/null || missing+=(firefox-esr)
  command -v pulseaudio >/dev/null || missing+=(pulseaudio)
  command -v parec >/dev/null || missing+=(pulseaudio-utils)
  command -v npm >/dev/null || missing+=(nodejs npm)
  command -v caddy >/dev/null || missing+=(caddy)
  command -v pkill >/dev/null || missing+=(procps)
  install_packages "${missing[@]}"
  need_npm
}

# What the server's tests start beside it: PostgreSQL, an S3 server, and a clock that can be set.
need_services() {
  local missing=()
  [ -n "${POSTGRES:-}" ] || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)
  compgen -G '/usr/lib/*/faketime/libfaketimeMT.so.1' >/dev/null || missing+=(libfaketime)
  install_packages "${missing[@]}"
  POSTGRES=${POSTGRES:-$(compgen -G '/usr/lib/postgresql/*/bin' | tail -1)}
  FAKETIME_LIBRARY=$(compgen -G '/usr/lib/*/faketime/libfaketimeMT.so.1' | head -1)
  WEED=${WEED:-$(command -v weed || echo "$cache/seaweedfs/bin/weed")}
  export POSTGRES FAKETIME_LIBRARY WEED
  if [ ! -x "$WEED" ]; then
    command -v micromamba >/dev/null || fail "the tests need SeaweedFS as an S3 server: put weed on PATH, or install micromamba"
    micromamba create --yes --quiet --prefix "$cache/seaweedfs" --channel conda-forge seaweedfs=4.18 >&2
  fi
}

need_npm() {
  command -v npm >/dev/null || fail "this needs Node.js and npm, which are not installed"
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --silent >&2
}

# A Python that unpacks the recordings, and runs and checks the example that exports hold.
need_python() {
  local packages=(numpy scipy soundfile pandas pandas-stubs ruff mypy)
  export HANDWAVE_PYTHON=$cache/python/bin/python
  [ "$(cat "$cache/python/packages" 2>/dev/null)" != "${packages[*]}" ] || return 0
  python3 -m venv "$cache/python"
  "$HANDWAVE_PYTHON" -m pip install --quiet "${packages[@]}" >&2
  echo "${packages[*]}" >"$cache/python/packages"
}

# What the speed benchmark races against. None of it is a dependency of Handwave.
need_peers() {
  local python=(torch==2.16.0 scipy==1.17.1 librosa==0.11.0 dtaidistance==2.5.1 onnx safetensors)
  local npm=(onnxruntime-web@1.31.1 @tensorflow/tfjs@4.22.0 wavesurfer.js@8.1.2 fft.js@4.0.4)
  export HANDWAVE_PEERS=$cache/peers
  [ "$(cat "$HANDWAVE_PEERS/packages" 2>/dev/null)" != "${python[*]} ${npm[*]}" ] || return 0
  python3 -m venv "$HANDWAVE_PEERS/python"
  "$HANDWAVE_PEERS/python/bin/pip" install --quiet "${python[@]}" >&2
  npm install --silent --ignore-scripts --prefix "$HANDWAVE_PEERS" "${npm[@]}" >&2
  echo "${python[*]} ${npm[*]}" >"$HANDWAVE_PEERS/packages"
}

# Unpacks the real recordings from ../shared once, and names their folder in HANDWAVE_RECORDINGS.
# Without ../shared it stays unset, and the tests that need it say that they were skipped.
need_recordings() {
  local packs=../shared/recordings folder
  if [ ! -d $packs ]; then
    [ -z "${CI:-}" ] || fail "the real recordings are missing from $packs, and CI may not skip their tests"
    return 0
  fi
  folder=$cache/recordings-$(cat $packs/unpack.py $packs/*.csv | cksum | cut -d' ' -f1)
  if [ ! -d "$folder" ]; then
    echo "Unpacking the real recordings into $folder" >&2
    need_python
    rm -rf "$folder.partial"
    "$HANDWAVE_PYTHON" $packs/unpack.py "$folder.partial"
    mv "$folder.partial" "$folder"
  fi
  export HANDWAVE_RECORDINGS=$folder
}
