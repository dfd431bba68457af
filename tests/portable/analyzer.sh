#!/usr/bin/env bash
# analyzer.sh BUILD OTHER: the analyzer of another build reports just what this build's does.
set -euo pipefail

for trace in tests/archive/*/trace.zst; do
    report=$(timeout 60 "$1/bin/cork-analyze" "$trace" --json -)
    timeout 60 "$2/bin/cork-analyze" "$trace" --json - | diff - <(printf '%s\n' "$report")
    timeout 60 "$2/bin/cork-analyze" "$trace" --redact - | timeout 60 "$1/bin/cork-analyze" --check -
done
echo "The analyzer agrees when built with clang and $(readelf -d "$2/bin/cork-analyze" | grep -o 'libmsgpack[^]]*')"
