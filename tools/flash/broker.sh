# shellcheck shell=bash
# shellcheck disable=SC2034 # the commands read these variables
# Mosquitto on the Pi itself. Sensors log in as `radarhar`, and people's programs as `viewer`.
declare -A settings
declare root etc password viewer_password

set_up_broker() {
    local deploy=$1 mosquitto=$root/etc/mosquitto other
    other=$(grep -lsE '^\s*(listener|port|password_file)\s' "$mosquitto"/{mosquitto,conf.d/*}.conf |
        grep -v '/radarhar\.conf$' || true)
    [ -z "$other" ] || die "Mosquitto is set up already, in $other. Use --broker with its login"
    need_tools mosquitto_passwd:mosquitto
    mkdir -p "$mosquitto/conf.d"
    if [[ ! -f $mosquitto/radarhar.passwd || ! -f $etc/broker-radarhar.password ]]; then
        new_password | write_secret "$etc/broker-radarhar.password"
        write_secret "$etc/broker-viewer.password" <<<"${viewer_password:-$(new_password)}"
        printf 'radarhar:%s\nviewer:%s\n' "$(cat "$etc/broker-radarhar.password")" \
            "$(cat "$etc/broker-viewer.password")" | write_secret "$mosquitto/radarhar.passwd"
        quietly mosquitto_passwd -U "$mosquitto/radarhar.passwd" || die "could not hash the passwords"
    fi
    [ -n "$root" ] || chown mosquitto: "$mosquitto/radarhar.passwd"
    install -m 644 "$deploy/mosquitto.conf" "$mosquitto/conf.d/radarhar.conf"
    settings+=([broker]=mqtt://localhost:1883 [username]=radarhar)
    password=$(cat "$etc/broker-radarhar.password")
}
