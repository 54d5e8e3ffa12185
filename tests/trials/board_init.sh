#!/bin/busybox sh
# shellcheck shell=sh
# The only process of the board that board.py boots. It takes the step that /work/step names,
# prints its files, and turns the power off.
/bin/busybox --install -s /bin
mkdir -p /proc /dev /sys /tmp /etc /opt /work/out
mount -t proc proc /proc
mount -t devtmpfs dev /dev
mkdir /dev/pts
mount -t devpts pts /dev/pts
mount -t cgroup2 groups /sys
chmod 777 /tmp /work/out
cd /work/out || exit
tar xzf ../leakwalk.tar.gz -C /opt
PATH=$(echo /opt/*/bin):$PATH
echo 'guest:x:1000:1000::/tmp:/bin/sh' >/etc/passwd
echo 1 >/proc/sys/kernel/yama/ptrace_scope
mkfifo /tmp/input

# Gives up after a minute, and leaves it to the test to say what is missing.
await() {
    for _ in $(seq 300); do
        "$@" 2>/dev/null && return
        usleep 200000
    done
}
has_lines() { [ "$(wc -l <"$1")" -ge "$2" ]; }
none_observes() { ! pidof leakwalk >/dev/null; }

# serve COMMAND...: starts a service, which reads descriptor 3.
serve() {
    "$@" </tmp/input >out 2>log &
    service=$!
    exec 3>/tmp/input
    await has_lines out 1
}

leak() {
    printf 'cache 100\nleak 20\nchurn 1\n' >&3
    await has_lines out 4
}

ask() {
    leakwalk --ask="$service" top >top.txt 2>&1
    leakwalk --ask="$service" why cache >why.txt 2>&1
    leakwalk --ask="$service" profile asked.lw
    TERM=vt100 timeout 60 ../on_terminal cache leakwalk --top="$service" >screen
    echo $? >screen.status
}

end_service() {
    exec 3>&-
    wait "$service"
    echo $? >status
}

try_run() {
    serve start-stop-daemon -S -c guest -n none -x "$(which leakwalk)" -- --native \
        --leak-check=full --write-on=SIGUSR2 --profile-file=run.lw ../service
    leak
    kill -USR2 "$service"
    await test -e run.lw.1
    ask
    end_service
}

try_attach() {
    serve ../service
    leakwalk --native --pid="$service" --leak-check=full --profile-file=run.lw 2>attach.log 3>&- &
    command=$!
    await has_lines attach.log 1
    leak
    ask
    kill -INT $command
    wait $command
    echo $? >attach.status
    end_service
}

try_stress() {
    timeout 200 leakwalk --native -q --leak-check=full --write-every=1 --profile-file=/tmp/run.lw \
        --massif-out-file=/dev/null ../mixed_stress 1 10 ../plugin.so >out 2>log
    echo $? >status
    cp /tmp/run.lw .
}

try_full_machine() {
    { echo 'cache 10000' && yes 'leak 500'; } |
        leakwalk --native --profile-file=run.lw ../service >/dev/null 2>log
    echo $? >status
    await none_observes
    dmesg >kernel.log
}

# As under systemd's MemoryMax=, where the observer shares the limit.
try_full_unit() {
    echo +memory >/sys/cgroup.subtree_control
    mkdir /sys/unit
    echo 80M >/sys/unit/memory.max
    (echo 0 >/sys/unit/cgroup.procs && try_full_machine)
}

"try_$(cat ../step)"

echo FILES
tar cz . | xxd -p
echo END
poweroff -f
