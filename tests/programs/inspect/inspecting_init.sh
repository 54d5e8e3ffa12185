#!/bin/busybox sh
# shellcheck shell=sh
# The only process of the board that test_on_board.py boots. It prints its files, and turns the
# power off.
/bin/busybox --install -s /bin
mkdir -p /proc /dev /tmp /work/out
mount -t proc proc /proc
mount -t devtmpfs dev /dev
tar xzf /work/leakwalk.tar.gz -C /tmp
PATH=$(echo /tmp/*/bin):$PATH
# shellcheck disable=SC3045 # busybox has it.
ulimit -c unlimited
mkfifo /tmp/input

# inspect FOLDER COMMAND...: once it is ready, and then gives it a line.
inspect() {
    mkdir "/work/out/$1" && cd "/work/out/$1" && shift || exit
    "$@" </tmp/input >answers &
    exec 3>/tmp/input
    until [ -s answers ]; do sleep 1; done
    leakwalk --inspect --pid=$! --profile-file=inspected.lw >log 2>&1
    echo >&3
    wait
    [ ! -e core ] || leakwalk --inspect --core=core --profile-file=core.lw >>log 2>&1
    rm -f core
}

inspect glibc /work/glibc 1 4000
LD_LIBRARY_PATH=/work/lib inspect jemalloc /work/jemalloc 1 4000
inspect busy /work/changing busy
inspect asleep /work/changing asleep

cd /work/out || exit
echo FILES
tar cz . | xxd -p
echo END
poweroff -f
