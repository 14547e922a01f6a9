#!/usr/bin/env bash
# For the system tests of the firmware and the CW drivers: the AVR tools, simavr and PortAudio.
set -euo pipefail
# shellcheck source=tools/env.sh
source "$(dirname "$0")/../../tools/env.sh"
need_packages make gcc libc6-dev pkg-config gcc-avr avr-libc avrdude arduino-core-avr \
    libsimavr-dev libelf-dev libportaudio2
