# shellcheck shell=bash
# Sourced by the scripts that set themselves up. It moves to the checkout's root.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# Install Debian packages, if any of them is missing.
need_packages() {
    local sudo=() installed
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu. Install your system's equivalents of: $*" >&2
        return 1
    fi
    installed=$(dpkg-query -W -f '${Status}\n' "$@" 2>/dev/null | grep -c ' installed$' || true)
    [ "$installed" -lt $# ] || return 0
    [ "$(id -u)" = 0 ] || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# Make .venv, and install the checkout into it at the locked versions. Arguments go to uv.
need_venv() {
    if [ ! -x .venv/bin/uv ]; then
        if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
            echo "radarhar needs Python 3.11 or later as 'python3'." >&2
            return 1
        fi
        python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
        python3 -m venv .venv
        .venv/bin/python -m pip install --quiet --disable-pip-version-check uv
    fi
    echo "Setting up .venv ..." >&2
    .venv/bin/uv pip install --quiet --python .venv --constraint requirements.lock "$@"
}
