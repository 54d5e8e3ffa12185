#!/bin/busybox sh
# shellcheck shell=sh
# The only process of the board that test_attach.py boots. It prints its files, and turns the power off.
/bin/busybox --install -s /bin
mkdir -p /proc /dev /tmp /etc /opt /work/out
mount -t proc proc /proc
mount -t devtmpfs dev /dev
cp /work/plugin.so /work/out
cd /work/out || exit
tar xzf ../leakwalk.tar.gz -C /opt
PATH=$(echo /opt/*/bin):$PATH

await_lines() { until [ "$(wc -l <"$1")" -ge "$2" ]; do usleep 100000; done; }

mkfifo /tmp/input
for way in read epoll ppoll sleep churn join; do
    : >$way.out
    : >$way.log
    ../attachee $way </tmp/input >$way.out &
    attachee=$!
    exec 3>/tmp/input
    await_lines $way.out 1
    leakwalk --native --pid=$attachee --profile-file=$way.lw 2>$way.log 3>&- &
    command=$!
    await_lines $way.log 1
    printf al >&3
    await_lines $way.out 3
    kill -INT $command
    wait $command
    echo $? >$way.status
    printf fq >&3
    wait $attachee
    echo $? >>$way.status
done

echo 'guest:x:1000:1000::/tmp:/bin/sh' >/etc/passwd
chmod 777 /tmp
echo 1 >/proc/sys/kernel/yama/ptrace_scope
start-stop-daemon -S -c guest -n none -x /bin/sh -- \
    -c 'cd /tmp; sleep 9 & sleep 1; leakwalk --native --pid=$!' 2>yama.log

echo FILES
tar cz . | xxd -p
echo END
poweroff -f
