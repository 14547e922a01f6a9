# shellcheck shell=bash
# shellcheck disable=SC2034 # the commands read these variables
# The options that describe a sensor, which `install` and `image` share, and its config file.
declare -A settings=()
declare current value
bundle='' instance='' local_broker='' password='' viewer_password=''
NAME_PATTERN='[A-Za-z0-9_-]{1,64}'

sensor_usage() {
    cat <<'END'
  --name NAME            The sensor's name in topics (default: the host name)
  --radar KIND           sampler (default), kld7, soundcard or ti
  --port DEVICE          Its port, or its sound card (default: the link that udev makes)
  --broker URL           mqtt://HOST:PORT, or mqtts:// for TLS
  --username NAME        The broker's user name
  --password-file FILE   A file that holds the broker's password
  --local-broker         Run Mosquitto on the Pi, with generated passwords
  --set KEY=VALUE        Any other config key, such as height_m=2.1. May be repeated
  --bundle FILE          Install from this offline bundle
END
}

sensor_option() {
    case $1 in
        --name) take_like value "$NAME_PATTERN" "use 1 to 64 of A-Z, a-z, 0-9, _ and -" ;;
        --radar) take_like value 'sampler|kld7|soundcard|ti' "choose sampler, kld7, soundcard or ti" ;;
        --port | --username) take value ;;
        --broker) take_broker ;;
        --set) take_like value '[a-z_]+=.+' "write KEY=VALUE, such as height_m=2.1" ;;
        --password-file) take_secret password && return ;;
        --local-broker) local_broker=yes && return ;;
        --bundle) take_file bundle && return ;;
        *) return 1 ;;
    esac
    [ "$1" = --set ] || value=${1#--}=$value
    settings[${value%%=*}]=${value#*=}
}

take_broker() {
    take value
    [[ $value != *@* ]] || die "$current must not hold a login: use --username and --password-file"
    [[ $value =~ ^(mqtts?://)?([A-Za-z0-9._-]+|\[[0-9A-Fa-f:]+\])(:[0-9]{1,5})?/?$ ]] ||
        die "$current is '$value': write mqtt://HOST:PORT, or mqtts:// for TLS"
}

check_sensor_options() {
    if [[ $local_broker && ${settings[broker]-}${settings[username]-}$password ]]; then
        die "--local-broker makes its own login: leave out --broker, --username and --password-file"
    fi
}

# What a sensor needs that has no config yet.
complete_new_sensor() {
    [[ $local_broker || ${settings[broker]-} ]] ||
        die "give --broker mqtt://HOST:PORT, or --local-broker to run one on the Pi"
    [[ -z $password || ${settings[username]-} ]] || die "--password-file needs --username"
    default_port
}

default_port() {
    [ -z "${settings[port]-}" ] || return 0
    case ${settings[radar]-} in
        soundcard) die "--radar soundcard needs --port with part of the card's name, such as USB" ;;
        ti) settings+=([port]=/dev/radar-ti-data [command_port]=${settings[command_port]-/dev/radar-ti-command}) ;;
        *) settings[port]=/dev/radar ;;
    esac
}

as_toml() {
    local text=$2
    if [[ $1 =~ ^(name|port|username|broker)$ || ! $text =~ ^(true|false|-?[0-9.]+|\[.*\])$ ]]; then
        text=${text//\\/\\\\}
        text=\"${text//\"/\\\"}\"
    fi
    say "$1 = $text"
}

# Puts each setting in the place of its line, or else of its commented example, or else at the end.
write_settings() {
    local config=$1 key pattern
    for key in "${!settings[@]}"; do
        pattern="^[ \t]*${key}[ \t]*="
        grep -qP "$pattern" "$config" || pattern="^#$key ="
        LINE=$(as_toml "$key" "${settings[$key]}") awk -v pattern="$pattern" '
            !done && $0 ~ pattern { $0 = ENVIRON["LINE"]; done = 1 }
            { print }
            END { if (!done) print ENVIRON["LINE"] }' "$config" >"$config.new"
        mv "$config.new" "$config"
    done
}

read_setting() {
    python3 -c 'import pathlib, sys, tomllib
print(tomllib.loads(pathlib.Path(sys.argv[1]).read_text("utf-8-sig")).get(sys.argv[2], ""))' "$@"
}
