# shellcheck shell=bash
declare -A settings
declare source_dir work local_broker password instance
# shellcheck source=tools/flash/release.sh
source "$source_dir/tools/flash/release.sh"
# shellcheck source=tools/flash/broker.sh
source "$source_dir/tools/flash/broker.sh"
host='' root='' etc='' release='' previous='' switched='' new_unit='' broker_is_new=''
STEADY_S=5   # a service that has run this long without a restart has started well
RECOVER_S=30 # for a sensor that was watching before the upgrade to be watching again

usage() {
    cat <<END
Usage: sudo tools/flash.sh install [OPTIONS]
       tools/flash.sh install --ssh USER@HOST [OPTIONS]

Installs radarhar as a service. A second run upgrades it, and changes only the settings that you
give. If the new version fails its check, the old one goes on.

$(sensor_usage)
  --viewer-password-file FILE   The local broker's password for people (default: generated)
  --instance NAME        A further radar on this Pi: the unit radarhar@NAME. Needs --port
  --ssh USER@HOST        Install on that Pi, from this computer
  --root FOLDER          Install under this folder. No system packages are installed
END
}

option() {
    case $1 in
        --ssh) take_like host '[A-Za-z0-9_][][A-Za-z0-9_.@:/%-]*' "write USER@HOST" ;;
        --root) take root ;;
        --instance) take_like instance "$NAME_PATTERN" "use 1 to 64 of A-Z, a-z, 0-9, _ and -" ;;
        --viewer-password-file) take_secret viewer_password ;;
        *) sensor_option "$1" ;;
    esac
}

is_live() { [ -d "$root/run/systemd/system" ]; }
manage() { systemctl ${root:+"--root=$root"} "$@"; }
status_of() { manage show --value -p StatusText "$1" 2>/dev/null || true; }

enabled_units() {
    local config unit
    for config in "$etc"/radarhar{,@*}.toml; do
        unit=$(basename "$config" .toml).service
        if [ -f "$config" ] && manage is-enabled --quiet "$unit" 2>/dev/null; then say "$unit"; fi
    done
}

install_over_ssh() {
    local folder
    need_tools ssh:openssh-client
    add_install_script "$work/kit" ${root:+--root "$root"}
    # shellcheck disable=SC2016 # the Pi expands it
    folder=$(tar -C "$work/kit" -cf - . | ssh "$host" \
        'd=$(mktemp -d /var/tmp/radarhar.XXXXXX) && mkdir $d/kit && tar -xmof - -C $d/kit && echo $d' |
        tail -n 1) || die "could not copy the files to $host. Does 'ssh $host' work?"
    [[ $folder =~ ^/var/tmp/radarhar\.[A-Za-z0-9]+$ ]] || die "$host gave an odd answer: $folder"
    ssh -t "$host" "trap 'rm -rf $folder' EXIT; [ \$(id -u) = 0 ] || s=sudo;" \
        "\$s bash $folder/kit/install.sh" || die "the install on $host failed"
}

# A further radar has its own name and port, and the first one's broker unless it is given another.
complete_new_instance() {
    local key value
    [ -n "${settings[port]-}" ] || die "--instance needs --port, such as /dev/serial/by-path/..."
    : "${settings[name]:=$instance}"
    [[ -f $etc/radarhar.toml && -z ${settings[broker]-}$local_broker ]] || return 0
    for key in broker username ca_file cert_file key_file; do
        value=$(read_setting "$etc/radarhar.toml" $key)
        [ -z "$value" ] || : "${settings[$key]:=$value}"
    done
    : "${password:=$(cat "$etc/radarhar.password" 2>/dev/null)}"
}

# Settles what is to be configured, and refuses what cannot work, before anything changes.
plan() {
    local unit=$1
    if [ -f "$etc/$unit.toml" ]; then
        [[ ${settings[radar]-} = "" || $(read_setting "$etc/$unit.toml" radar) = "${settings[radar]}" ||
            ${settings[port]-} ]] || die "another --radar needs its --port too"
    elif [[ ${#settings[@]} -gt 0 || $instance$local_broker$password || -z $previous ]]; then
        [ -z "$instance" ] || complete_new_instance
        complete_new_sensor
        new_unit=$unit.service
    fi
}

configure() {
    local config=$etc/$1.toml
    if [ -n "$local_broker" ]; then
        [ -f "$root/etc/mosquitto/conf.d/radarhar.conf" ] || broker_is_new=yes
        set_up_broker "$release/deploy"
    fi
    [ -z "$new_unit" ] || install -m 644 "$release/deploy/radarhar.toml" "$config"
    [ -z "$password" ] || write_secret "$etc/$1.password" <<<"$password"
    write_settings "$config"
    for config in "$etc"/radarhar{,@*}.toml; do
        [ ! -f "$config" ] || quietly "$release/bin/radarhar" doctor --self-test --config "$config" ||
            die "the new version failed its check with $config"
    done
}

# `watching` are the units that saw their radar and reached their broker before.
start_and_check() {
    local watching=" $* " unit units
    mapfile -t units < <(enabled_units)
    manage daemon-reload
    [ -z "$broker_is_new" ] || manage restart mosquitto || die "Mosquitto did not start"
    for unit in "${units[@]}"; do
        manage restart "$unit" || die "$unit did not start. See: journalctl -u $unit"
    done
    sleep $STEADY_S
    for unit in "${units[@]}"; do
        local deadline=$((SECONDS + RECOVER_S))
        while [[ $watching = *" $unit "* && ! $(status_of "$unit") =~ ^(watching|FALL) ]]; do
            [ $SECONDS -lt $deadline ] || die "$unit no longer works: $(status_of "$unit")"
            sleep 1
        done
        if ! manage is-active --quiet "$unit" || [ "$(manage show --value -p NRestarts "$unit")" != 0 ]; then
            die "$unit keeps stopping. See: journalctl -u $unit"
        fi
        say "$unit: $(status_of "$unit")"
    done
}

undo() {
    [ -n "$release" ] || return 0
    if [[ $switched && $new_unit ]]; then
        ! is_live || manage stop "$new_unit"
        manage --quiet disable "$new_unit"
    fi
    find "$etc" -maxdepth 1 \( -name 'radarhar*.toml' -o -name '*.password' \) -delete
    cp -a "$work/etc/." "$etc/"
    [ -z "$broker_is_new" ] || rm -f "$root"/etc/mosquitto/{conf.d/radarhar.conf,radarhar.passwd}
    if [[ $switched && $previous ]]; then
        activate "$previous"
    elif [ -n "$switched" ]; then
        rm -f "$root/opt/radarhar/current" "$root/usr/local/bin/radarhar"
    fi
    if [ -n "$switched" ] && is_live; then
        manage daemon-reload
        [ -z "$broker_is_new" ] || manage restart mosquitto
        for unit in $(enabled_units); do manage restart "$unit"; done
    fi
    rm -rf "$release"
    [ -z "$previous" ] || say "The old version and its settings are in place." >&2
}

install_here() {
    local unit=radarhar${instance:+@$instance} opt=$root/opt/radarhar watching=() each
    etc=$root/etc/radarhar
    [[ $root || $(id -u) = 0 ]] || die "installing needs sudo"
    check_system "$work/kit"
    [ ! -d "$opt/current" ] || previous=$(readlink -f "$opt/current")
    plan "$unit"
    umask 022
    mkdir -p "$opt/releases" "$etc"
    exec {lock}<"$opt"
    flock --nonblock "$lock" || die "another install is running"
    [ -n "$root" ] || install_packages "$work/kit"

    cp -a "$etc" "$work/etc"
    release=$(mktemp -d "$opt/releases/$(date +%Y%m%d)-XXXX")
    build_release "$work/kit" "$release"
    configure "$unit"
    if is_live && diff -rq "$work/etc" "$etc" >/dev/null; then
        for each in $(enabled_units); do
            [ "$(status_of "$each")" != watching ] || watching+=("$each")
        done
    fi
    switched=yes
    activate "$release"
    [ -z "$new_unit" ] || manage --quiet enable "$new_unit"
    ! is_live || start_and_check "${watching[@]}"

    local installed=$release
    release='' # there is nothing left to undo
    find "$opt/releases" -mindepth 1 -maxdepth 1 ! -name "${installed##*/}" \
        ! -name "${previous##*/}" -exec rm -rf {} +
    [ -z "$local_broker" ] ||
        say "The broker's user for people is 'viewer'. Its password: sudo cat $etc/broker-viewer.password"
    say "Installed. Check the radar with:"
    say "  sudo systemctl stop $unit"
    say "  sudo radarhar doctor --walk${instance:+ --config $etc/$unit.toml}"
    say "  sudo systemctl start $unit"
}

main() {
    check_sensor_options
    [[ $host || -z $root ]] || root=$(realpath -m -- "$root")
    [ "$root" != / ] || root=''
    make_kit "$work/kit"
    if [ -n "$host" ]; then install_over_ssh; else install_here; fi
}
