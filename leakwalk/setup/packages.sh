# shellcheck shell=bash
# Debian packages: installed on the host, or unpacked into a sysroot. Sourced, not run.

say() { printf 'leakwalk: %s\n' "$*" >&2; }
fail() { say "$@"; exit 1; }

# quietly LOG COMMAND...: shows the command's output only if it fails.
quietly() {
    local log=$1
    shift
    "$@" </dev/null >"$log" 2>&1 && return
    tail -n 40 "$log" >&2
    fail "'$*' failed; its whole output is in $log"
}

# install_packages LOG PACKAGE...
install_packages() {
    local log=$1 package missing=() as_root=()
    shift
    command -v dpkg-query >/dev/null || return 0 # Elsewhere, configure names what is missing.
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "installing missing packages: ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    quietly "$log" "${as_root[@]}" apt-get update
    quietly "$log" "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y --no-install-recommends "${missing[@]}"
}

# private_apt PROGRAM SYSROOT DEBIAN_ARCHITECTURE ARGUMENT...
# apt gets a state of its own, so the host's package database is left alone and root is not needed.
# If the state has a sources.list, that stands in for the host's sources.
private_apt() {
    local state=$2.apt sources=()
    [[ ! -f $state/sources.list ]] ||
        sources=(-o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null)
    env -C "$state/debs" "$1" -o "APT::Architecture=$3" -o "APT::Architectures::=$3" \
        -o "Dir::State::Lists=$state/lists" -o "Dir::State::status=$state/status" \
        -o "Dir::Cache=$state/cache" -o "APT::Sandbox::User=$(id -un)" "${sources[@]}" "${@:4}"
}

# update_private_apt SYSROOT DEBIAN_ARCHITECTURE
update_private_apt() {
    mkdir -p "$1" "$1.apt"/{lists/partial,cache,debs,unpacked}
    : >"$1.apt/status"
    quietly "$1.apt/log" private_apt apt-get "$1" "$2" update
}

# unpack_packages SYSROOT DEBIAN_ARCHITECTURE PACKAGE...
unpack_packages() {
    local sysroot=$1 architecture=$2 package missing=()
    local state=$sysroot.apt
    shift 2
    for package; do
        [[ -e $state/unpacked/$package ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    say "unpacking $architecture packages into $sysroot: ${missing[*]}"
    update_private_apt "$sysroot" "$architecture"
    quietly "$state/log" private_apt apt-get "$sysroot" "$architecture" download "${missing[@]}"
    for package in "${missing[@]}"; do
        dpkg -x "$state/debs/${package}_"*.deb "$sysroot"
        rm "$state/debs/${package}_"*.deb
        touch "$state/unpacked/$package"
    done
}
