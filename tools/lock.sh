#!/usr/bin/env bash
# Rewrites requirements.lock after a change to pyproject.toml. Add --upgrade for newer versions.
set -euo pipefail
cd "$(dirname "$0")/.."
.venv/bin/uv pip compile --quiet --universal --python-version 3.11 --all-extras --group dev \
    --no-annotate --custom-compile-command tools/lock.sh \
    --constraint <(echo "backports-strenum<1.3  # later ones wrongly refuse Python 3.11") \
    --output-file requirements.lock pyproject.toml "$@"
