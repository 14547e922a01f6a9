# shellcheck shell=bash
declare -A settings
declare source_dir work bundle local_broker
# shellcheck source=tools/flash/disk.sh
source "$source_dir/tools/flash/disk.sh"
from='' to='' hostname='' user=pi ssh_key='' ssid='' wifi_password='' hotspot='' country=''
dry_run='' yes='' image='' login_password=''
FIRST_BOOKWORM=2023-10-10
export MTOOLS_SKIP_CHECK=1

usage() {
    cat <<END
Usage: tools/flash.sh image --from OS.img.xz --to DEVICE|FILE --hostname NAME --ssh-key FILE [OPTIONS]

Writes Raspberry Pi OS (Bookworm or Trixie) so that the Pi becomes a sensor at its first boot.
It shows the target and asks first. A card needs sudo.

  --from FILE            Raspberry Pi OS, as .img.xz or .img
  --to DEVICE|FILE       A card, such as /dev/sdb, or an image file
  --hostname NAME        The Pi's name on the network
  --ssh-key FILE         Your public key, such as ~/.ssh/id_ed25519.pub
  --user NAME            The login (default: pi). Its password is generated
  --wifi SSID            Join this network. With neither this nor --hotspot, use a cable
  --wifi-password-file FILE   A file that holds its password
  --hotspot              Make a network and a broker of its own. Needs --bundle
  --country XX           Where the Wi-Fi is used, such as GB
$(sensor_usage)
  --dry-run              Show what would be done, and stop
  --yes                  Do not ask
END
}

option() {
    case $1 in
        --from) take_file from ;;
        --to) take to ;;
        --hostname) take_like hostname '[A-Za-z0-9]([A-Za-z0-9-]{0,30}[A-Za-z0-9])?' \
            "use up to 32 letters, digits and inner hyphens" ;;
        --ssh-key) take_file ssh_key ;;
        --user) take_like user '[a-z][a-z0-9_-]{0,31}' "use small letters and digits" ;;
        --wifi) take_like ssid '.{1,32}' "a network's name has at most 32 bytes" ;;
        --wifi-password-file) take_secret wifi_password ;;
        --hotspot) hotspot=yes ;;
        --country) take_like country '[A-Za-z]{2}' "give two letters, such as GB" ;;
        --dry-run) dry_run=yes ;;
        --yes) yes=yes ;;
        *) sensor_option "$1" ;;
    esac
}

check_network_options() {
    local LC_ALL=C
    country=${country^^}
    [ "$country" != UK ] || country=GB
    [[ -z $hotspot || -z $ssid ]] || die "choose either --wifi or --hotspot"
    [[ -z $hotspot$ssid || $country ]] || die "Wi-Fi needs --country, such as --country GB"
    [[ -z $ssid || $wifi_password ]] || die "--wifi needs --wifi-password-file"
    [[ -z $wifi_password || $hotspot$ssid ]] || die "--wifi-password-file needs --wifi"
    [[ $wifi_password =~ ^(|.{8,63}|[0-9A-Fa-f]{64})$ ]] || die "a Wi-Fi password has 8 to 63 characters"
    [ -n "$hotspot" ] || return 0
    [[ $bundle || -f $source_dir/bundle.txt ]] || die "--hotspot has no internet, so it needs --bundle"
    [ -n "${settings[broker]-}" ] || local_broker=yes
    ssid=$hostname
}

# On the Pi, a mistake would stop the install unseen. A value must look like the config's example.
check_setting() {
    local example
    example=$(grep -oP "^#$1 = \K." "$source_dir/deploy/radarhar.toml") ||
        die "--set $1: deploy/radarhar.toml has no such key"
    case $1,$example in
        height_m,*) [[ $2 =~ ^(0\.[1-9][0-9]*|[1-5](\.[0-9]+)?)$ ]] || die "--set $1=$2: give metres, such as 2.1" ;;
        *,[0-9]) [[ $2 =~ ^-?[0-9]+(\.[0-9]+)?$ ]] || die "--set $1=$2: give a number" ;;
        *,[tf]) [[ $2 =~ ^(true|false)$ ]] || die "--set $1=$2: give true or false" ;;
        *,\[) [[ $2 =~ ^\[(\[[][0-9.,\ -]+\])?\]$ ]] || die "--set $1=$2: give boxes, such as [[1, 2, 0, 1.5]]" ;;
    esac
}

check_options() {
    local name
    for name in from to hostname ssh_key; do
        [ -n "${!name}" ] || die "image needs --${name//_/-}. See image --help"
    done
    [[ ! $user =~ ^(root|radarhar|mosquitto)$ ]] || die "the system uses the name '$user' itself"
    check_network_options
    check_sensor_options
    complete_new_sensor
    [[ ${settings[radar]-} != ti || ${settings[height_m]-} ]] ||
        die "--radar ti needs the radar's height above the floor, such as --set height_m=2.1"
    for name in "${!settings[@]}"; do
        check_setting "$name" "${settings[$name]}"
    done
    [[ ${from,,} =~ \.img(\.xz)?$ ]] || die "$from is not a Raspberry Pi OS image: give an .img.xz or .img"
    need_tools mcopy:mtools openssl:openssl xz:xz-utils ssh-keygen:openssh-client
    plain_text "$ssh_key" >"$work/authorized_keys"
    if grep -q 'PRIVATE KEY' "$work/authorized_keys" || ! ssh-keygen -lf "$work/authorized_keys" &>/dev/null; then
        die "$ssh_key is not a public key. Give the file that ends in .pub"
    fi
    to=$(realpath -m -- "$to")
    [[ ! $to -ef $from && ! $to -ef $bundle ]] || die "--to names a file that is being read"
    refuse_unsafe_target "$to"
}

# Raspberry Pi's own file names tell the release and the architecture.
check_bundle_fits() {
    local name=${from##*/} os arch
    [ -f "$work/kit/bundle.txt" ] || return 0
    os=$(bundle_fact "$work/kit" os) arch=$(bundle_fact "$work/kit" arch)
    if [[ $name =~ (bookworm|trixie)-(arm64|armhf) && ${BASH_REMATCH[0]} != "$os-$arch" ]]; then
        die "the bundle is for $os on $arch, but the image is ${BASH_REMATCH[0]}"
    fi
}

confirm() {
    local answer name network="a cable"
    [ -z "$ssid" ] || network="the Wi-Fi '$ssid' in $country${hotspot:+, as its own hotspot}"
    say "Image:   $from"
    say "Login:   $user@$hostname.local, with the key $ssh_key"
    say "Network: $network"
    say "Sensor:  ${settings[name]:-$hostname}, a ${settings[radar]:-sampler} radar on ${settings[port]}"
    say "Broker:  ${settings[broker]:-on the Pi itself}"
    for name in "${!settings[@]}"; do
        [[ $name =~ ^(name|radar|port|broker)$ ]] || say "Setting: $name = ${settings[$name]}"
    done
    say "Target:  $(describe_target "$to")"
    if [ -n "$dry_run" ]; then
        say "This was a dry run: nothing was written."
        exit
    fi
    [[ ! -b $to || -w $to ]] || die "writing to $to needs sudo"
    [ -z "$yes" ] || return 0
    printf "Type yes to write it: "
    read -r answer || true
    [ "${answer,,}" = yes ] || die "not confirmed, so nothing was written"
}

wifi_profile() {
    local psk=${wifi_password//\\/\\\\} mode=infrastructure method=auto ciphers=''
    [ -z "$hotspot" ] || mode=$'ap\nband=bg' method=shared ciphers=$'proto=rsn\npairwise=ccmp\ngroup=ccmp\npmf=1'
    # The name goes as bytes, so that none of its characters means anything to the file's format.
    cat <<END
[connection]
id=radarhar
type=wifi
autoconnect-retries=0

[wifi]
ssid=$(printf %s "$ssid" | od -An -v -tu1 | xargs printf '%s;')
mode=$mode
powersave=2

[wifi-security]
key-mgmt=wpa-psk
psk=${psk// /\\s}
$ciphers

[ipv4]
method=$method
END
}

# What deploy/first-boot.sh reads.
write_first_boot_files() {
    local folder=$1
    mkdir "$folder"
    login_password=$(new_password)
    [ -z "$hotspot" ] || : "${wifi_password:=$(new_password)}"
    [ -z "$local_broker" ] || viewer_password=$(new_password)
    say "$hostname" >"$folder/hostname"
    say "$user:$(openssl passwd -6 -stdin <<<"$login_password")" >"$folder/login"
    cp "$work/authorized_keys" "$work/kit/deploy/first-boot.sh" "$folder/"
    if [ -n "$ssid" ]; then
        wifi_profile >"$folder/wifi.nmconnection"
        say "$country" >"$folder/country"
    fi
    add_install_script "$work/kit"
    (cd "$work/kit" && tar -cf "$folder/kit.tar" -- *)
}

unpack_image() {
    say "Unpacking $from ..."
    case ${from,,} in
        *.xz) xz --decompress --stdout -- "$from" >"$image" ;;
        *) cp --sparse=always -- "$from" "$image" ;;
    esac || die "could not unpack $from: it is damaged, or $(dirname "$image") is full"
}

# mtools edits the boot partition inside the file, so nothing is mounted and root is not needed.
customise_image() {
    local start sectors end boot line date
    read -r start sectors < <(od -An -tu4 -j 454 -N 8 "$image" 2>/dev/null) || true
    boot=$image@@$((${start:-0} * 512))
    line=$(mtype -i "$boot" ::cmdline.txt 2>/dev/null) || die "$from is not a Raspberry Pi OS image"
    read -r start sectors < <(od -An -tu4 -j 470 -N 8 "$image")
    end=$(((start + sectors) * 512))
    [ "$(stat -c %s "$image")" -ge $end ] || die "$from is cut short"
    date=$(mtype -i "$boot" ::issue.txt 2>/dev/null | grep -m 1 -oE '[0-9]{4}(-[0-9]{2}){2}') ||
        die "$from is not a Raspberry Pi OS image: it has no issue.txt"
    [[ ! $date < $FIRST_BOOKWORM ]] || die "$from is from $date. Use Bookworm or Trixie"
    [[ $line != *systemd.run=* ]] || die "$from has a first-boot script already. Use a plain image"
    write_first_boot_files "$work/radarhar"
    say "${line%$'\r'} systemd.run=/boot/firmware/radarhar/first-boot.sh" \
        "systemd.run_success_action=reboot systemd.run_failure_action=reboot" \
        "systemd.unit=kernel-command-line.target" >"$work/cmdline.txt"
    quietly mcopy -i "$boot" -s -o "$work/radarhar" "$work/cmdline.txt" :: ||
        die "the image's boot partition has no room"
}

undo() { rm -f -- "$image"; }

main() {
    check_options
    make_kit "$work/kit"
    check_bundle_fits
    confirm
    # The target is touched only once the whole image is ready.
    if [ -b "$to" ]; then image=$(mktemp -p "$work"); else image=$(mktemp "$to.XXXXXX"); fi
    unpack_image
    customise_image
    if [ -b "$to" ]; then write_card "$image" "$to"; else mv "$image" "$to"; fi
    say "Wrote $to. These passwords are this device's alone. Note them now:"
    say "  login $user (console and sudo): $login_password"
    [ -z "$hotspot" ] || say "  Wi-Fi $ssid (the Pi is 10.42.0.1): $wifi_password"
    [ -z "$local_broker" ] || say "  broker user viewer: $viewer_password"
    say "Start the Pi, give it a few minutes, then: ssh $user@$hostname.local systemctl status radarhar"
}
