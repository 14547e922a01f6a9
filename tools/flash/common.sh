# shellcheck shell=bash
# What every command uses. A command defines `usage`, `option` and `main`, and may define `undo`.
declare work command

say() { printf '%s\n' "$*"; }

die() {
    printf 'Error: %s.\n' "$*" >&2
    exit 1
}

undo() { :; }

clean_up() {
    set +e
    (undo) # even if that dies, the folder with the passwords goes
    rm -rf "$work"
}

# Calls `option NAME` for each. That calls `take VARIABLE` if the option has a value.
parse_options() {
    arguments=("$@")
    while [ ${#arguments[@]} -gt 0 ]; do
        current=${arguments[0]}
        arguments=("${arguments[@]:1}")
        case $current in
            -h | --help) usage && exit ;;
            --*=*) arguments=("${current#*=}" "${arguments[@]}") current=${current%%=*} ;;
        esac
        option "$current" || die "$command has no option '$current'. See $command --help"
    done
}

take() {
    [[ ${arguments[0]-} && ${arguments[0]} != --* ]] || die "$current needs a value"
    [[ ${arguments[0]} != *[[:cntrl:]]* ]] || die "the value of $current has a control character"
    printf -v "$1" %s "${arguments[0]}"
    arguments=("${arguments[@]:1}")
}

# take VARIABLE, which must match PATTERN. The third argument says so in words.
take_like() {
    take "$1"
    local LC_ALL=C
    [[ ${!1} =~ ^($2)$ ]] || die "$current is '${!1}': $3"
}

take_file() {
    take "$1"
    [[ -r ${!1} && ! -d ${!1} ]] || die "$current: cannot read the file ${!1}"
}

# A secret comes from a file's first line, so it shows in no process list or shell history.
take_secret() {
    local path
    take path
    [[ -r $path && ! -d $path ]] || die "$current must name a file that holds the password"
    printf -v "$1" %s "$(plain_text "$path" | head -n 1)"
    [ -n "${!1}" ] || die "$current: the file's first line is empty"
}

# A file without the byte-order mark and line ends that Windows gives it.
plain_text() { sed -e '1s/^\xEF\xBB\xBF//' -e 's/\r$//' -- "$1"; }

# 20 characters that cannot be misread: 100 bits.
new_password() { head -c 1000 /dev/urandom | LC_ALL=C tr -dc 'a-km-np-z2-9' | cut -c 1-20; }

# Standard input, into a file that only its owner can ever have read.
write_secret() { (umask 077 && cat >"$1.new") && mv "$1.new" "$1"; }

# Each argument is PROGRAM:PACKAGE.
need_tools() {
    local tool missing=()
    for tool in "$@"; do
        command -v "${tool%:*}" >/dev/null || missing+=("${tool#*:}")
    done
    [ ${#missing[@]} = 0 ] || die "some tools are missing. Run: sudo apt install ${missing[*]}"
}

# Runs a command. Its output shows only if it fails.
quietly() {
    "$@" >"$work/log" 2>&1 </dev/null && return 0 # in a trap, a bare return gives the script's status
    tail -n 20 "$work/log" | sed 's/^/    /' >&2
    return 1
}
