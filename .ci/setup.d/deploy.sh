#!/usr/bin/env bash
# For the system tests of tools/flash.sh and deploy/, and for running the aarch64 bundle.
set -euo pipefail
# shellcheck source=tools/env.sh
source "$(dirname "$0")/../../tools/env.sh"
need_packages shellcheck systemd python3-venv mtools xz-utils openssl openssh-client \
    debian-archive-keyring qemu-user-static mosquitto mosquitto-clients
