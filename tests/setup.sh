# shellcheck shell=bash
# What the tests need beyond the tool itself. Sourced, not run.

# shellcheck source=leakwalk/setup/targets.sh
source "$(dirname "${BASH_SOURCE[0]}")/../leakwalk/setup/targets.sh"

prepare_tests() {
    local target=$1
    local packages=(g++ clang gdb perl python3 python3-pytest python3-pytest-xdist sqlite3
        libboost-context1.74-dev libc6-dbg fp-compiler libgc-dev guile-3.0 libapr1-dev musl-tools
        libjemalloc-dev libgoogle-perftools-dev libmimalloc-dev hyperfine heaptrack time fp-units-rtl)
    command -v rustc >/dev/null || packages+=(rustc)
    [[ $target == "$host_target" ]] || packages+=("g++-${triplet[$target]}")
    need_packages "${packages[@]}"

    [[ $target == "$host_target" ]] || need_target_packages "$target" libboost-context1.74-dev \
        fp-compiler-3.2.2 fp-units-rtl-3.2.2 libgc-dev libgc1
    if is_emulated "$target"; then
        need_target_packages "$target" coreutils sqlite3 libsqlite3-0 libreadline8 libtinfo6 zlib1g
    fi
    build_target "$target"
}
