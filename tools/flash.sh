#!/usr/bin/env bash
# The one provisioning tool. Each command is a file in tools/flash/. docs/install.md is its manual.
set -euo pipefail
source_dir=$(dirname "$(dirname "$(readlink -f "$0")")")
# shellcheck source=tools/flash/common.sh
source "$source_dir/tools/flash/common.sh"
# shellcheck source=tools/flash/sensor.sh
source "$source_dir/tools/flash/sensor.sh"
# shellcheck source=tools/flash/kit.sh
source "$source_dir/tools/flash/kit.sh"

usage() {
    cat <<'END'
Usage: tools/flash.sh COMMAND [OPTIONS]

  firmware   Flash the sampler's firmware to an Arduino, and verify it
  install    Install or upgrade radarhar on a running Pi, here or over SSH
  image      Write Raspberry Pi OS to a card or a file, set up to become a sensor
  bundle     Pack all that a Pi needs to install with no internet

COMMAND --help lists its options.
END
}

case ${1-} in
    firmware | install | image | bundle) command=$1 ;;
    -h | --help) usage && exit ;;
    "") usage >&2 && exit 2 ;;
    *) die "there is no command '$1'. Choose from firmware, install, image and bundle" ;;
esac
shift
# shellcheck source=/dev/null
source "$source_dir/tools/flash/$command.sh"
parse_options "$@"
work=$(mktemp -d "${TMPDIR:-/var/tmp}/radarhar.XXXXXX") # an image is too large for a /tmp in RAM
trap clean_up EXIT
trap 'exit 1' INT TERM HUP
main
