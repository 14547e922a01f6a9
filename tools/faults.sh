#!/usr/bin/env bash
# Throws seeded faults at the service, and checks that no alarm is lost. See --help.
# It uses the tests' broker and emulated board, so run tools/test.sh once before it.
set -euo pipefail
cd "$(dirname "$0")/.."
PYTHONPATH=tests exec .venv/bin/python -m support.faults "$@"
