#!/usr/bin/env bash
# Installs Home Assistant for the system tests. It needs a newer Python than Debian's, and pins its
# own libraries, so it has an environment of its own inside .venv.
set -euo pipefail
cd "$(dirname "$0")/../.."

# The tests use its internal API, hence the exact release.
packages=(homeassistant==2026.12.4 paho-mqtt==2.1.0 aiohasupervisor==0.11.0)
home=$PWD/.venv/home-assistant

if [ ! -x "$home/venv/bin/python" ]; then
    python='>=3.14.2,<3.15' # uv finds one, or else downloads one
    if command -v micromamba >/dev/null; then
        micromamba create --yes --quiet --prefix "$home/python" --channel conda-forge "python$python"
        python=$home/python/bin/python
    fi
    .venv/bin/uv venv --quiet --no-project --clear --python "$python" "$home/venv"
fi
.venv/bin/uv pip install --quiet --python "$home/venv" "${packages[@]}"
