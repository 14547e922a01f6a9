#!/usr/bin/env bash
# For the system tests of the pages. Playwright drives this Chromium, and downloads none.
set -euo pipefail
# shellcheck source=tools/env.sh
source "$(dirname "$0")/../../tools/env.sh"
need_packages chromium
