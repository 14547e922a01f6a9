# shellcheck shell=bash
declare source_dir work
output='' os=trixie arch=arm64 mirror=''
declare -A PYTHON=([bookworm]=3.11 [trixie]=3.13) GLIBC_MINOR=([bookworm]=36 [trixie]=41)
declare -A MACHINE=([arm64]=aarch64 [amd64]=x86_64)
KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

usage() {
    cat <<'END'
Usage: tools/flash.sh bundle --output FILE.tar [--os NAME] [--arch NAME] [--mirror URL]

Packs radarhar, its libraries, the system packages and the firmware into one file. With that,
`install --bundle` and `image --bundle` need no internet.

  --output FILE   Where the bundle goes
  --os NAME       The Pi's release: trixie (default) or bookworm
  --arch NAME     arm64 (default), or amd64 for a PC
  --mirror URL    A Debian mirror (default: the one that this computer uses)
END
}

option() {
    case $1 in
        --output) take output ;;
        --os) take_like os 'bookworm|trixie' "choose bookworm or trixie" ;;
        --arch) take_like arch 'arm64|amd64' "choose arm64 or amd64. A 32-bit OS installs online" ;;
        --mirror) take mirror ;;
        *) return 1 ;;
    esac
}

# pip can fetch wheels for another machine, but judges version markers by this one. So uv resolves.
fetch_wheels() {
    local to=$1 tools=$work/venv/bin minor platforms=(--platform "manylinux2014_${MACHINE[$arch]}")
    for minor in $(seq 17 "${GLIBC_MINOR[$os]}"); do
        platforms+=(--platform "manylinux_2_${minor}_${MACHINE[$arch]}")
    done
    quietly python3 -m venv "$work/venv" || die "this needs: sudo apt install python3-venv"
    quietly "$tools/pip" install uv &&
        quietly "$tools/uv" build --wheel --python "$tools/python" --out-dir "$to" "$source_dir" &&
        quietly "$tools/uv" pip compile "$source_dir/pyproject.toml" --python "$tools/python" \
            --constraint "$source_dir/requirements.lock" --only-binary :all: \
            --python-version "${PYTHON[$os]}" --python-platform "${MACHINE[$arch]}-manylinux_2_36" \
            --output-file "$work/pins.txt" &&
        quietly "$tools/pip" download --dest "$to" --no-deps --only-binary :all: "$ANY_PYTHON" \
            --python-version "${PYTHON[$os]}" "${platforms[@]}" --requirement "$work/pins.txt" pip
}

# The packages with all that they depend on, as a repository: the Pi's apt takes what it lacks.
fetch_debs() {
    local to=$1 apt=$work/apt deb
    mkdir -p "$apt"/{lists/partial,archives/partial,empty} "$to"
    touch "$apt/status"
    say "deb [signed-by=$KEYRING] $mirror $os main" >"$apt/sources.list"
    set -- -y --no-install-recommends -o APT::Architecture="$arch" -o APT::Architectures="$arch" \
        -o Dir::State::lists="$apt/lists" -o Dir::State::status="$apt/status" -o Dir::Cache="$apt" \
        -o Dir::State::extended_states="$apt/extended_states" -o Acquire::Languages=none \
        -o Dir::Etc::sourcelist="$apt/sources.list" -o Dir::Etc::sourceparts="$apt/empty" \
        -o Debug::NoLocking=true
    quietly apt-get "$@" --error-on=any update || return
    quietly apt-get "$@" --download-only install "${RUNTIME_PACKAGES[@]}" mosquitto \
        mosquitto-clients dnsmasq-base || return
    for deb in "$apt"/archives/*.deb; do
        local name=${deb##*/}
        name=${name//%/_} # apt would take it for an escape
        dpkg-deb --field "$deb"
        printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "$name" "$(stat -c %s "$deb")" \
            "$(sha256sum <"$deb" | cut -d ' ' -f 1)"
        mv "$deb" "$to/$name"
    done >"$to/Packages"
}

main() {
    local kit=$work/radarhar
    [ -n "$output" ] || die "give the bundle's file name with --output"
    [[ -w $(dirname -- "$output") && ! -d $output ]] || die "cannot write $output"
    [ -f "$source_dir/pyproject.toml" ] || die "make a bundle from a checkout of radarhar"
    need_tools python3:python3 apt-get:apt
    [ -f $KEYRING ] || die "this needs: sudo apt install debian-archive-keyring"
    # shellcheck disable=SC2016 # apt expands it
    : "${mirror:=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}"
    [ -n "$mirror" ] || die "this computer knows no Debian mirror. Give one with --mirror"
    copy_tools "$kit"
    build_firmware
    cp "$work/firmware/sampler.hex" "$kit/firmware/"
    say "Fetching the Python libraries for $os on $arch ..."
    fetch_wheels "$kit/wheels" || die "could not fetch the Python libraries"
    say "Fetching the system packages ..."
    fetch_debs "$kit/debs" || die "could not fetch the system packages"
    printf 'format=%s\nos=%s\narch=%s\n' "$BUNDLE_FORMAT" "$os" "$arch" >"$kit/bundle.txt"
    (cd "$kit" && find . -type f -exec sha256sum {} +) >"$work/SHA256SUMS"
    mv "$work/SHA256SUMS" "$kit/"
    tar -C "$work" --owner 0 --group 0 -cf "$work/bundle.tar" radarhar
    mv -- "$work/bundle.tar" "$output"
    say "Wrote $output ($(du -m -- "$output" | cut -f 1) MB), for $os on $arch."
}
