#!/bin/busybox sh
# shellcheck shell=sh
# The only process of the board that test_board.py boots. It prints its files, and turns the power off.
/bin/busybox --install -s /bin
mkdir -p /proc /dev /tmp "/mnt/sd card" /work/out
mount -t proc proc /proc
mount -t devtmpfs dev /dev
cd /work/out || exit
tar xzf ../leakwalk.tar.gz -C "/mnt/sd card"
PATH=$(echo "/mnt/sd card"/*/bin):$PATH

VALGRIND_LIB=/work/memcheck valgrind --tool=memcheck ../wrappers >memcheck.log 2>&1

leakwalk --trace-children=yes --profile-file=traced.%p.lw --massif-out-file=/dev/null \
    sh -c '../wrappers; echo done' >traced.log 2>&1

leakwalk --track=all --profile-file=tracked.lw --massif-out-file=/dev/null ../lost 2>tracked.log
leakwalk --native --profile-file=native.lw.gz --massif-out-file=/dev/null ../lost 2>native.log

mkfifo /tmp/input
leakwalk --massif-out-file=service.ms ../service </tmp/input >answers 2>service.log &
service=$!
exec 3>/tmp/input
echo 'leak 20' >&3
until [ "$(wc -l <answers)" = 2 ]; do sleep 1; done
sleep 2
cut -d' ' -f3 /proc/$service/task/*/stat >states
for command in top stacks 'why top' 'profile asleep.lw'; do
    vgdb "$command"
done >vgdb.log 2>&1
echo 'leak 5' >&3
exec 3>&-
wait $service
echo $? >status

echo FILES
tar cz . | xxd -p
echo END
poweroff -f
