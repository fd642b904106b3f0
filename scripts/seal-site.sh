#!/usr/bin/env bash
# Writes the service worker of the site in a folder. Run it again after changing any file there.
set -euo pipefail
worker=$(cat "$(dirname "$0")/../web/app/service-worker.js")
cd "$1"
sha=(sha256sum)
command -v sha256sum >/dev/null || sha=(shasum -a 256)
files=$(find . -type f ! -path ./offline.js ! -path '*/.*' -exec "${sha[@]}" {} + | sed -E 's|^([0-9a-f]+) +\./(.*)$|  "\2": "\1",|' | sort)
version=$(echo "$files$worker" | "${sha[@]}" | cut -c1-16)
printf 'const VERSION = "%s";\nconst FILES = {\n%s\n};\n%s\n' "$version" "$files" "$worker" >offline.js
