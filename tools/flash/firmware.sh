# shellcheck shell=bash
declare source_dir work
port='' stopped=()
bauds=(115200 57600) # the Uno and the Nano, then a Nano with the old bootloader

usage() {
    cat <<'END'
Usage: tools/flash.sh firmware --port DEVICE [--baud N]

Flashes the sampler to an Arduino Uno or Nano, in place of its present program, and verifies it.
A radarhar service that has the port open is stopped meanwhile.

  --port DEVICE   The Arduino's port, such as /dev/ttyUSB0
  --baud N        The bootloader's speed (default: 115200, then 57600)
END
}

option() {
    case $1 in
        --port) take port ;;
        --baud) take_like bauds '[0-9]+' "give a number, such as 57600" && bauds=("${bauds[0]}") ;;
        *) return 1 ;;
    esac
}

stop_services_on_port() {
    local unit pid
    [ -d /run/systemd/system ] || return 0
    for unit in $(systemctl list-units --plain --no-legend --state running 'radarhar*.service' |
        cut -d ' ' -f 1); do
        pid=$(systemctl show --value -p MainPID "$unit")
        if [ -n "$(find "/proc/$pid/fd" -lname "$(readlink -f "$port")" 2>/dev/null)" ]; then
            stopped+=("$unit")
            systemctl stop "$unit"
        fi
    done
}

undo() { [ ${#stopped[@]} = 0 ] || systemctl start "${stopped[@]}"; }

main() {
    local hex=$source_dir/firmware/sampler.hex baud
    [ -n "$port" ] || die "give the Arduino's port with --port. 'radarhar doctor' lists the ports"
    [ -c "$port" ] || die "$port is not a serial port. Is the Arduino plugged in?"
    [[ -r $port && -w $port ]] || die "no permission for $port. Use sudo, or join the group 'dialout'"
    need_tools avrdude:avrdude
    if [ ! -f "$hex" ]; then
        build_firmware
        hex=$work/firmware/sampler.hex
    fi
    stop_services_on_port
    flock --nonblock "$port" true || die "another program has $port open. Stop it, or use sudo"
    for baud in "${bauds[@]}"; do
        say "Flashing $port at $baud baud ..."
        # avrdude reads the program back, and fails if it differs.
        if timeout 90 avrdude -c arduino -p m328p -P "$port" -b "$baud" -D -U "flash:w:$hex:i" \
            >"$work/log" 2>&1; then
            say "Flashed and verified. Check the radar with: radarhar doctor --port $port"
            return
        fi
    done
    tail -n 8 "$work/log" >&2
    die "could not flash $port. Is it an Arduino with an ATmega328P, on a cable that carries data?"
}
