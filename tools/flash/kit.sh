# shellcheck shell=bash
# shellcheck disable=SC2034 # the commands read these variables
# A kit is a folder from which a Pi installs. It holds the source, or else a bundle's packages.
declare -A settings
declare source_dir work bundle instance local_broker
BUNDLE_FORMAT=1
# The lock file, like uv, pays no heed to a library's upper limit on Python. pip must be told.
ANY_PYTHON=--ignore-requires-python
RUNTIME_PACKAGES=(python3 libstdc++6 libportaudio2 avrdude)

# The provisioning tools, and any other paths named, from the source into a folder.
copy_tools() {
    local to=$1
    shift
    mkdir -p "$to"
    tar -C "$source_dir" --exclude __pycache__ -cf - tools/flash.sh tools/flash deploy \
        firmware/Makefile firmware/sampler.c "$@" | tar -C "$to" --no-same-owner -xf -
}

make_kit() {
    mkdir -p "$1"
    if [ -n "$bundle" ]; then
        tar -xf "$bundle" -C "$1" --strip-components 1 --no-same-owner 2>/dev/null ||
            die "$bundle is cut short, or is not a bundle"
    elif [ -f "$source_dir/bundle.txt" ]; then
        copy_tools "$1" bundle.txt SHA256SUMS wheels debs firmware/sampler.hex
    else
        [ -f "$source_dir/pyproject.toml" ] || die "run this from a checkout, or give --bundle"
        copy_tools "$1" pyproject.toml requirements.lock README.md LICENSE edge training
        return
    fi
    [ -f "$1/bundle.txt" ] || die "$bundle is not a bundle"
    [ "$(bundle_fact "$1" format)" = $BUNDLE_FORMAT ] || die "the bundle needs a newer flash.sh"
    (cd "$1" && quietly sha256sum --quiet --check SHA256SUMS) || die "the bundle is damaged"
}

bundle_fact() { sed -n "s/^$2=//p" "$1/bundle.txt"; }

# Adds install.sh, which installs the kit with this run's options and any more that are given.
add_install_script() {
    local kit=$1 key
    shift
    for key in "${!settings[@]}"; do
        set -- "$@" --set "$key=${settings[$key]}"
    done
    [ -z "$instance" ] || set -- "$@" --instance "$instance"
    [ -z "$local_broker" ] || set -- "$@" --local-broker
    for key in password viewer_password; do
        [ -n "${!key}" ] || continue
        write_secret "$kit/$key" <<<"${!key}"
        set -- "$@" "--${key//_/-}-file" "$key"
    done
    # shellcheck disable=SC2016 # the script expands it
    say 'cd "$(dirname "$0")" && exec bash tools/flash.sh install' "${@@Q}" >"$kit/install.sh"
}

build_firmware() {
    need_tools make:make "avr-gcc:gcc-avr avr-libc"
    quietly make -C "$source_dir/firmware" BUILD="$work/firmware" || die "the firmware did not build"
}
