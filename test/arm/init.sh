#!/bin/busybox sh
# shellcheck shell=dash
# The emulated node's only process: runs each job as an ordinary user, and prints what they left.
/bin/busybox --install -s /bin
mkdir -p /proc /sys /dev /tmp /work /etc
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
mkdir /dev/shm
chmod 1777 /dev/shm /tmp
chmod 755 /
hostname node
ip link set lo up
echo 127.0.0.1 localhost node >/etc/hosts
echo user:x:1000:1000::/tmp:/bin/sh >/etc/passwd
echo user:x:1000: >/etc/group

for job in /jobs/*; do
    name=${job##*/}
    echo "$name begins at $(cut -d" " -f1 /proc/uptime) s"
    mkdir -m 777 "/work/$name"
    cd "/work/$name" || continue
    sysctl -qw kernel.perf_user_access=0 kernel.perf_event_mlock_kb=516
    sh "$job/as_root" >stdout 2>stderr &&
        timeout 60 su user -c "sh $job/as_user" >>stdout 2>>stderr </dev/null
    echo $? >status
done

dmesg -n 1
echo RESULTS
tar -C /work -cz . | base64
echo END
reboot -f
