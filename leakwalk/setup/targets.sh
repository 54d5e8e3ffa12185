# shellcheck shell=bash
# What each target needs on this machine, and its build in build/TARGET. Sourced, not run.

source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
build_root=$source_dir/build
# shellcheck source=leakwalk/setup/packages.sh
source "$source_dir/leakwalk/setup/packages.sh"

declare -A triplet=([amd64]=x86_64-linux-gnu [x86]=i686-linux-gnu
    [arm]=arm-linux-gnueabihf [arm64]=aarch64-linux-gnu)
declare -A debian_architecture=([amd64]=amd64 [x86]=i386 [arm]=armhf [arm64]=arm64)
declare -A emulator=([arm]=qemu-arm [arm64]=qemu-aarch64)
build_packages=(autoconf automake make pkg-config gcc libc6-dev)

# Prints the target of an ELF file, "unknown" for another machine's, and nothing for other files.
target_of_file() {
    local header
    read -r -a header < <(od -An -tx1 -w20 -N20 -- "$1" 2>/dev/null) || return 0
    [[ ${header[*]:0:4} == '7f 45 4c 46' ]] || return 0
    case "${header[4]-} ${header[18]-}${header[19]-}" in # The class, and e_machine.
    '02 3e00') echo amd64 ;;
    '01 0300') echo x86 ;;
    '01 2800') echo arm ;;
    '02 b700') echo arm64 ;;
    *) echo unknown ;;
    esac
}

host_target=$(target_of_file "$BASH")

is_emulated() { [[ $1 != "$host_target" && -n ${emulator[$1]-} ]]; }
need_packages() { install_packages "$build_root/packages.log" "$@"; }

# need_target_packages TARGET PACKAGE...: puts the target's own build of each in its sysroot.
need_target_packages() {
    unpack_packages "$build_root/sysroot-$1" "${debian_architecture[$1]}" "${@:2}"
}

# Holds until the calling shell exits, so that two commands never build at once.
lock_build() {
    mkdir -p "$build_root"
    exec 9>"$build_root/lock"
    flock 9
}

install_prerequisites() {
    local target=$1 packages=("${build_packages[@]}" valgrind)
    if [[ $target != "$host_target" ]]; then
        [[ $host_target == amd64 ]] || fail "only an amd64 host can run programs for $target"
        packages+=("gcc-${triplet[$target]}" "libc6-dev-${debian_architecture[$target]}-cross")
        if is_emulated "$target"; then
            packages+=(qemu-user)
        else
            packages+=(libc6-i386 lib32stdc++6)
        fi
    fi
    need_packages "${packages[@]}"
    if is_emulated "$target"; then
        # After libc come the libraries of Debian's coreutils.
        need_target_packages "$target" valgrind libc6 libstdc++6 libgcc-s1 \
            libselinux1 libpcre2-8-0 libacl1 libattr1
    fi
}

# build_in NAME CONFIGURE_OPTION...
build_in() {
    local dir=$build_root/$1 log=$build_root/$1.log
    [[ -x $source_dir/configure && -f $source_dir/config.h.in ]] ||
        quietly "$log" autoreconf --install --force "$source_dir"
    if [[ ! -f $dir/config.h ]]; then
        say "building in $dir"
        mkdir -p "$dir"
        quietly "$log" env -C "$dir" ../../configure "${@:2}" \
            ${LEAKWALK_CFLAGS:+"CFLAGS=$LEAKWALK_CFLAGS"}
    fi
    quietly "$log" make -C "$dir" -j"$(nproc)"
}

# build_target_in NAME TARGET [CONFIGURE_OPTION...]
build_target_in() {
    local target=$2 options=(--disable-report --disable-x86)
    install_prerequisites "$target"
    [[ $target == "$host_target" ]] ||
        options+=("--build=${triplet[$host_target]}" "--host=${triplet[$target]}")
    ! is_emulated "$target" ||
        options+=("--with-sysroot=$build_root/sysroot-$target" "EMULATOR=${emulator[$target]}")
    build_in "$1" "${options[@]}" "${@:3}"
}

build_target() { build_target_in "$1" "$1"; }

build_report() {
    local packages=("${build_packages[@]}" libdw-dev libdebuginfod-dev libglib2.0-dev libiberty-dev
        libjson-c-dev liblzma-dev libzstd-dev zlib1g-dev)
    command -v npm >/dev/null || packages+=(npm)
    need_packages "${packages[@]}"
    build_in report --enable-report --disable-tool
}
