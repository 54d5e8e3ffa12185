# shellcheck shell=bash
# What the tests need beyond the tool itself. Sourced, not run.

# shellcheck source=leakwalk/setup/targets.sh
source "$(dirname "${BASH_SOURCE[0]}")/../leakwalk/setup/targets.sh"

# The Debian package runs the quick tests as it is built, so it lists most of their needs.
prepare_quick_tests() {
    local packages
    mapfile -t packages < <(sed -n 's/^ \([^ ]*\) <!nocheck>,$/\1/p' "$source_dir/debian/control")
    need_packages "${packages[@]}" g++ chromium chromium-driver python3-selenium
    build_report
    build_target "$host_target"
}

prepare_tests() {
    local target=$1
    local packages=(g++ clang gdb perl python3 python3-pytest python3-pytest-xdist sqlite3
        libboost-context1.74-dev libc6-dbg fp-compiler libgc-dev guile-3.0 libapr1-dev libtalloc-dev
        musl-tools tmux lld
        libjemalloc-dev libgoogle-perftools-dev libmimalloc-dev hyperfine heaptrack time fp-units-rtl
        golang-go libdevel-nytprof-perl dwz chromium chromium-driver python3-selenium libclang-rt-dev
        man-db git xz-utils libtest-valgrind-perl strace libssl-dev jq libglib2.0-bin)
    [[ $target != amd64 ]] || packages+=(firefox-esr python3-dev zsh procps cmake meson automake
        python3-junitparser zstd lz4 python3-numpy default-jdk-headless)
    command -v rustc >/dev/null || packages+=(rustc)
    [[ $target == "$host_target" ]] || packages+=("g++-${triplet[$target]}")
    need_packages "${packages[@]}"

    [[ $target == "$host_target" ]] || need_target_packages "$target" libboost-context1.74-dev \
        fp-compiler-3.2.2 fp-units-rtl-3.2.2 libgc-dev libgc1
    if is_emulated "$target"; then
        need_target_packages "$target" coreutils sqlite3 libsqlite3-0 libreadline8 libtinfo6 zlib1g
    fi
    # Unpacked, since to install it would start a service.
    [[ $target != "$host_target" ]] ||
        unpack_packages "$build_root/nginx" "${debian_architecture[$target]}" nginx
    [[ $target != "$host_target" ]] || unpack_packages "$build_root/redis" \
        "${debian_architecture[$target]}" redis-server redis-tools liblzf1
    [[ $target != arm ]] || prepare_arm_languages
    build_report
    build_target "$target"
    [[ $target != amd64 ]] || prepare_readers
    [[ $target != amd64 ]] || prepare_later_releases
}

# GLib and Rust's library in build/languages-arm, and the compiler of that library in build/rustc.
prepare_arm_languages() {
    unpack_packages "$build_root/languages-arm" armhf libglib2.0-0 libffi8 libpcre2-8-0 \
        libstd-rust-dev
    unpack_packages "$build_root/rustc" "${debian_architecture[$host_target]}" rustc libstd-rust-1.63
}

prepare_readers() {
    need_npm_packages snapshot_reader # memlab, which reads V8's heap snapshots.
    need_npm_packages page_checker    # axe-core, which checks that a page is accessible.
    need_npm_packages sarif_checker   # The SARIF SDK's validator, whose install script only does this:
    chmod +x "$build_root"/sarif-checker/node_modules/@microsoft/*/Sarif.Multitool
    need_conda_package "$build_root/geckodriver" geckodriver
}

# Of programs whose allocators have changed since Debian's.
prepare_later_releases() {
    need_conda_package "$build_root/mimalloc-3" mimalloc=3.4
    prepare_python 3.14
    prepare_python 3.14t
}

# conda-forge's, in build/python-RELEASE. A release such as 3.14t has no GIL.
prepare_python() {
    local build=_cp${1/./}
    [[ $1 == 3.1[3-9]* ]] || build=_cpython
    need_conda_package "$build_root/python-$1" "python=${1%t}=*$build"
}

prepare_memray() {
    need_conda_package "$build_root/memray" memray
}

# prepare_debians_python SUITE RELEASE TARGET: with its headers, in build/python-SUITE-TARGET.
prepare_debians_python() {
    local top=$build_root/python-$1-$3
    use_debian_suite "$top" deb "$1"
    unpack_packages "$top" "${debian_architecture[$3]}" "python$2-minimal" libexpat1 zlib1g \
        "libpython$2-"{minimal,stdlib,dev}
    [[ $1 != bullseye && $1 != bookworm && ! -e $top.apt/unpacked/libc6 ]] || return 0

    # A later suite's needs its own glibc, which LD_LIBRARY_PATH would force on leakwalk too.
    local libraries=$top/usr/lib/${triplet[$3]/i686/i386} loaders
    need_packages patchelf
    unpack_packages "$top" "${debian_architecture[$3]}" libc6 libgcc-s1
    loaders=("$libraries"/ld-linux*.so.?)
    patchelf --set-interpreter "${loaders[0]}" --force-rpath --set-rpath "$libraries" \
        "$top/usr/bin/python$2"
}

# Installs those of a folder of tests/, such as snapshot_reader, in build/snapshot-reader.
need_npm_packages() {
    local from=$source_dir/tests/$1 to=$build_root/${1//_/-}
    [[ $to/node_modules/.package-lock.json -nt $from/package-lock.json ]] && return
    install -D -m644 -t "$to" "$from"/package*.json
    quietly "$to.log" env -C "$to" npm ci --ignore-scripts --no-audit --no-fund
}

# need_conda_package PREFIX PACKAGE[=VERSION[=BUILD]]: installs it from conda-forge.
need_conda_package() {
    compgen -G "$1/conda-meta/${2%%=*}-*.json" >/dev/null && return
    command -v micromamba >/dev/null || fail "$2 needs micromamba, which is not on PATH"
    say "installing $2 in $1"
    quietly "$1.log" micromamba create -y -p "$1" -c conda-forge "$2"
}

# Builds for a version of Valgrind from conda-forge, in build/VERSION.
prepare_version() {
    local prefix=$build_root/valgrind-$1
    prepare_tests amd64
    need_conda_package "$prefix" "valgrind=$1"
    build_in "$1" --disable-report "--with-valgrind=$prefix"
}

# A system with no debug packages in build/board, or for arm64 board64, and its kernel beside it.
prepare_board() {
    local board=$build_root/${1/arm/board} architecture=${debian_architecture[$1]}
    local -A images=([arm]=linux-image-armmp [arm64]=linux-image-cloud-arm64)
    need_packages qemu-system-arm cpio
    unpack_packages "$board" "$architecture" busybox libc6 libgcc-s1
    unpack_packages "$board-kernel" "$architecture" "${images[$1]}"
    compgen -G "$board-kernel/boot/vmlinuz-*" >/dev/null ||
        unpack_packages "$board-kernel" "$architecture" "$(private_apt apt-cache "$board-kernel" \
            "$architecture" depends "${images[$1]}" | sed -n 's/^ *Depends: //p')"
}

# Debian's stripped programs for a target, in build/programs-TARGET.
prepare_programs() {
    unpack_packages "$build_root/programs-$1" "${debian_architecture[$1]}" bash busybox coreutils \
        jq libjq1 libonig5 lua5.4 ninja-build perl-base libcrypt1 python3.11-minimal \
        libpython3.11-minimal libexpat1 sqlite3 libsqlite3-0 libreadline8 libtinfo6 zlib1g \
        libselinux1 libpcre2-8-0
}

# use_debian_suite SYSROOT deb|deb-src SUITE: from the mirror that this machine has Debian from.
use_debian_suite() {
    local mirror keys=/usr/share/keyrings/debian-archive-keyring.gpg
    # shellcheck disable=SC2016 # The field is apt's.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    [[ -n $mirror ]] || fail "apt knows no mirror of Debian; run apt-get update"
    mkdir -p "$1.apt"
    echo "$2 [signed-by=$keys] $mirror $3 main" >"$1.apt/sources.list"
}

# prepare_glibc RELEASE TARGET: another glibc in build/glibc/RELEASE-TARGET. Its `cc` compiles
# programs that run on it. RELEASE is a version of conda-forge's sysroot, or a suite of Debian's.
prepare_glibc() {
    local top=$build_root/glibc/$1-$2 gcc=${triplet[$2]}-gcc multiarch=${triplet[$2]/i686/i386}
    local -A conda_architecture=([amd64]=64 [arm64]=aarch64)
    local root=$top link libraries loaders
    [[ -x $top/cc ]] && return
    mkdir -p "$build_root/glibc"
    if [[ $1 == 2.* ]]; then
        need_conda_package "$top" "sysroot_linux-${conda_architecture[$2]}=$1"
        root=$(echo "$top"/*-conda-linux-gnu/sysroot)
        libraries=("$root/lib64" "$root/usr/lib64")
    else
        use_debian_suite "$top" deb "$1"
        unpack_packages "$top" "${debian_architecture[$2]}" libc6 libc6-dev linux-libc-dev libgcc-s1
        libraries=("$root/lib/$multiarch" "$root/usr/lib/$multiarch")
        for link in lib lib64; do
            [[ -e $root/$link ]] || ln -sfn "usr/$link" "$root/$link"
        done
        find "$root" -type l -lname '/*' | while read -r link; do
            ln -sfnr "$root$(readlink "$link")" "$link"
        done
    fi
    # Debian 12's linker gets the address of main wrong in sid's start files.
    [[ $1-$2 != sid-x86 ]] || cp "/usr/${triplet[x86]}"/lib/{S,}crt1.o "${libraries[1]}"
    loaders=("${libraries[0]}"/ld-linux*.so.?)
    cat >"$top/cc" <<END
#!/bin/sh
exec $gcc --sysroot='$root' -nostdinc -isystem '$("$gcc" -print-file-name=include)' \\
    -isystem '$root/usr/include/$multiarch' -isystem '$root/usr/include' \\
    -B'${libraries[1]}' -L'${libraries[1]}' -L'${libraries[0]}' \\
    -Wl,--dynamic-linker='${loaders[0]}',--disable-new-dtags,-rpath,'${libraries[0]}' "\$@"
END
    chmod +x "$top/cc"
}

# prepare_jemalloc RELEASE TARGET: in build/jemalloc/RELEASE-TARGET. RELEASE is a version of
# conda-forge's, or a suite of Debian's.
prepare_jemalloc() {
    local top=$build_root/jemalloc/$1-$2
    mkdir -p "$build_root/jemalloc"
    if [[ $1 == 5.* ]]; then
        need_conda_package "$top" "jemalloc=$1"
    else
        use_debian_suite "$top" deb "$1"
        unpack_packages "$top" "${debian_architecture[$2]}" libjemalloc2 libstdc++6 libgcc-s1
    fi
}

# Qt's core library and its headers, in build/qt.
prepare_qt() {
    need_packages libglib2.0-0 libicu72 libzstd1
    unpack_packages "$build_root/qt" "${debian_architecture[$host_target]}" libqt5core5a \
        qtbase5-dev libdouble-conversion3 libpcre2-16-0
}

# build_on_glibc RELEASE TARGET: in build/TARGET-on-RELEASE.
build_on_glibc() {
    local options=("CC=$build_root/glibc/$1-$2/cc")
    is_emulated "$2" || options+=(--with-sysroot=/) # Valgrind is not in the compiler's.
    prepare_glibc "$1" "$2"
    build_target_in "$2-on-$1" "$2" "${options[@]}"
}

# CPython's and GLib's tests in build/suites, and libuv's in build/libuv.
prepare_suites() {
    local libuv=$build_root/libuv architecture=${debian_architecture[$host_target]}
    need_packages cmake dpkg-dev
    unpack_packages "$build_root/suites" "$architecture" python3.11-minimal libpython3.11-minimal \
        libpython3.11-stdlib libpython3.11-testsuite libglib2.0-tests
    [[ -x $libuv/uv_run_tests_a ]] && return
    say "building libuv's tests in $libuv"
    rm -rf "$libuv" "$libuv.apt"
    use_debian_suite "$libuv" deb-src bookworm
    update_private_apt "$libuv" "$architecture"
    quietly "$libuv.log" private_apt apt-get "$libuv" "$architecture" source libuv1
    mv "$libuv.apt"/debs/libuv1-*/ "$libuv/source"
    quietly "$libuv.log" cmake -S "$libuv/source" -B "$libuv"
    quietly "$libuv.log" make -C "$libuv" -j"$(nproc)" uv_run_tests_a
}

# PostgreSQL beside redis and nginx, and what makes systemd's filter of system calls.
prepare_services() {
    local architecture=${debian_architecture[$host_target]}
    need_packages libseccomp-dev libpq5 libicu72 libxml2 libldap-2.5-0 libreadline8 systemd
    unpack_packages "$build_root/postgresql" "$architecture" postgresql-15 postgresql-client-15
}

# libarchive's sources in build/libarchive. The trial edits and builds a copy.
prepare_gate() {
    local top=$build_root/libarchive architecture=${debian_architecture[$host_target]}
    need_packages cmake dpkg-dev
    [[ -d $top/source ]] && return
    use_debian_suite "$top" deb-src bookworm
    update_private_apt "$top" "$architecture"
    quietly "$top.log" private_apt apt-get "$top" "$architecture" source libarchive
    mv "$top.apt"/debs/libarchive-*/ "$top/source"
}
