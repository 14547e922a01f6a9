#!/usr/bin/env bash
# Sets up .venv and runs the demo. Arguments go to `radarhar demo`.
set -euo pipefail
# shellcheck source=tools/env.sh
source "$(dirname "$0")/env.sh"
need_venv --editable '.[demo]'
exec .venv/bin/radarhar demo "$@"
