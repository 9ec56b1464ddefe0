#!/usr/bin/env bash
# Fails if folders include each other in a cycle, and names the folders of each.
set -euo pipefail
cd "$(dirname "$0")/../.."

# Every include of ours gives its path from the root, or for a public header from include/.
git grep --untracked -oP '^#include "\K[^"]+(?=/)' -- '*.cpp' '*.hpp' '*.h' |
    sed -E 's|/[^/]+:| |; s| sparkwire$| include/sparkwire|' | sort -u | tsort >/dev/null || {
    echo "The folders above include each other in a cycle. Move a file, so that includes run one way." >&2
    exit 1
}
