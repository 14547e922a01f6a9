#!/usr/bin/env bash
# Sets up .venv and Mosquitto, and runs the tests. Arguments go to pytest.
set -euo pipefail
# shellcheck source=tools/env.sh
source "$(dirname "$0")/env.sh"
export PATH=$PATH:/usr/sbin
command -v mosquitto mosquitto_sub | grep -c . | grep -q 2 || need_packages mosquitto mosquitto-clients
need_venv --editable '.[demo,train]' --group dev
exec .venv/bin/python -m pytest "$@"
