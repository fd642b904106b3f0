#!/usr/bin/env bash
# Packs what `./dev build` made into a folder: the binary, the static site, and the module for npm.
set -euo pipefail
mkdir -p "$1"
out=$(cd "$1" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
version=$("$HANDWAVE" --version | cut -d' ' -f2)

name=handwave-$version-$(uname -m)-$(uname -s | tr '[:upper:]' '[:lower:]')
mkdir "$work/$name"
cp -R "$HANDWAVE" README.md CHANGELOG.md LICENSE-* docs "$work/$name"
cp -R dist "$work/$name/site"
# Only the server sends the compressed copies.
rm -rf "$work/$name/site/.brotli"
tar -czf "$out/$name.tar.gz" -C "$work" "$name"
echo "$out/$name.tar.gz"

module=$work/module
mkdir "$module"
cp -R dist/{handwave.js,example.html,embed.js,embed_bg.wasm,engine.js,engine_bg.wasm,capture.js,models} LICENSE-* "$module"
cp docs/embedding.md "$module/README.md"
sed "s/0.0.0/$version/" web/embed/package.json >"$module/package.json"
npx tsc -p web/types/embed.json --noEmit false --declaration --emitDeclarationOnly --outDir "$module"
echo "$out/$(cd "$module" && npm pack --silent --pack-destination "$out")"
