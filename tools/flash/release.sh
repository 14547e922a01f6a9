# shellcheck shell=bash
# A release: one version's own Python environment, with a copy of the tools and of deploy/.
declare work root local_broker

# Installs those of the system's packages that are missing.
install_packages() {
    local kit=$1 package missing=() apt=(apt-get -y -o DPkg::Lock::Timeout=300)
    set -- "${RUNTIME_PACKAGES[@]}"
    [ -z "$local_broker" ] || set -- "$@" mosquitto mosquitto-clients
    ! grep -qsx mode=ap /etc/NetworkManager/system-connections/radarhar.* || set -- "$@" dnsmasq-base
    if [ -d "$kit/debs" ]; then
        mkdir -p "$work/lists/partial"
        say "deb [trusted=yes] copy:$kit/debs ./" >"$work/bundle.list"
        apt+=(-o Dir::Etc::sourcelist="$work/bundle.list" -o Dir::Etc::sourceparts=-)
        apt+=(-o Dir::State::lists="$work/lists" -o APT::Sandbox::User=root)
    else
        set -- "$@" python3-venv
        [ ! -f /etc/rpi-issue ] || set -- "$@" python3-lgpio
        ! is_32_bit || set -- "$@" libsndfile1 libopenblas0
    fi
    for package; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    say "Installing ${missing[*]} ..."
    export DEBIAN_FRONTEND=noninteractive
    quietly "${apt[@]}" update || die "apt could not update. With no internet, use --bundle"
    quietly "${apt[@]}" install --no-install-recommends --no-remove "${missing[@]}" ||
        die "apt could not install ${missing[*]}"
}

# A 32-bit OS can run a 64-bit kernel, so uname would mislead.
is_32_bit() { [ "$(dpkg --print-architecture)" = armhf ]; }

check_system() {
    local kit=$1 system made_for
    need_tools dpkg:dpkg python3:python3 systemctl:systemd
    python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
        die "radarhar needs Python 3.11 or later: Raspberry Pi OS Bookworm or Trixie"
    system="$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release) on $(dpkg --print-architecture)"
    if [ -f "$kit/bundle.txt" ]; then
        made_for="$(bundle_fact "$kit" os) on $(bundle_fact "$kit" arch)"
        [ "$made_for" = "$system" ] || die "the bundle is for $made_for, but this is $system"
    elif is_32_bit && [ "$system" != "bookworm on armhf" ]; then
        die "there is no TFLite runtime for $system. Use the 64-bit Raspberry Pi OS"
    fi
}

# LiteRT has no 32-bit build. Its forerunner has, and that needs NumPy 1.
install_for_32_bit() {
    local python=$1 kit=$2
    "$python" -c 'import sys, tomllib
print(*tomllib.load(sys.stdin.buffer)["project"]["dependencies"], sep="\n")' <"$kit/pyproject.toml" |
        grep -vE '^(ai-edge-litert|numpy)' >"$work/requirements.txt"
    quietly "$python" -m pip install --ignore-installed --prefer-binary 'numpy<2' tflite-runtime \
        flatbuffers --requirement "$work/requirements.txt" &&
        quietly "$python" -m pip install --ignore-installed --no-deps "$kit"
}

# The system's own libraries stay in sight for lgpio, which has no wheel for every Python.
build_release() {
    local kit=$1 release=$2 python=$2/bin/python
    say "Installing radarhar into $release ..."
    if [ -d "$kit/wheels" ]; then
        local pip=("$kit"/wheels/pip-*.whl)
        quietly python3 -m venv --system-site-packages --without-pip "$release" &&
            quietly "$python" "${pip[0]}/pip" --isolated install --ignore-installed --no-index \
                --no-deps "$ANY_PYTHON" "$kit"/wheels/*.whl
    elif ! quietly python3 -m venv --system-site-packages "$release"; then
        false
    elif is_32_bit; then
        install_for_32_bit "$python" "$kit"
    else
        quietly "$python" -m pip install --ignore-installed --no-cache-dir "$ANY_PYTHON" \
            --constraint "$kit/requirements.lock" "$kit"
    fi || die "could not install the Python libraries. With no internet, use --bundle"
    cp -r "$kit"/{tools,deploy,firmware} "$release/"
    chmod -R a+rX,go-w "$release"
}

# Makes a release the current one, and puts its units and rules in place.
activate() {
    local deploy=$1/deploy
    install -D -m 644 -t "$root/etc/systemd/system" "$deploy"/radarhar{,@}.service
    install -D -m 644 -t "$root/etc/udev/rules.d" "$deploy/70-radarhar.rules"
    install -D -m 644 "$deploy/sysusers.conf" "$root/etc/sysusers.d/radarhar.conf"
    quietly systemd-sysusers ${root:+"--root=$root"} radarhar.conf || die "could not add the user"
    sync -f "$1" # a power cut must not leave the link pointing at half a release
    ln -sfn "releases/${1##*/}" "$root/opt/radarhar/next"
    mv -T "$root/opt/radarhar/next" "$root/opt/radarhar/current"
    mkdir -p "$root/usr/local/bin"
    ln -sfn ../../../opt/radarhar/current/bin/radarhar "$root/usr/local/bin/radarhar"
    if [[ -z $root && -S /run/udev/control ]]; then
        udevadm control --reload
        udevadm trigger --subsystem-match tty --settle
    fi
}
