# shellcheck shell=dash disable=SC2016
# Runs in the QEMU guest, for whole_system_test.cpp. Emulation is slow, hence the low rates.

record() {
  name=$1
  shift
  step "$name" hotline record --buildid-dir /work/cache -F 500 -o "$name.data" "$@"
}
record_as_nobody() {
  name=$1
  shift
  step "$name" as_nobody hotline record -N -F 500 -o "$name.data" "$@"
}
# Waits until the latest background job has written to this file.
started() { until [ -s "$1" ]; do kill -0 $! || exit; sleep 0.1; done; }
# Ends once the recording has gained some hundreds of samples.
cat >/bin/until_sampled <<'END'
#!/bin/sh
sleep 1
goal=$(($(wc -c <"$1") + 20000))
until [ "$(wc -c <"$1")" -gt $goal ]; do sleep 0.3; done
END
chmod 755 /bin/until_sampled

# Targets. `first` is root's, on CPU 0. `second` is nobody's, on CPU 1, in a cgroup.
cp /bin/burn /bin/first
cp /bin/burn /bin/second
cp /bin/burn /bin/mover
taskset -c 0 first 600000 >/tmp/first &
first=$!
started /tmp/first
taskset -c 1 su nobody -c 'exec second 600000' >/tmp/second &
second=$!
started /tmp/second
renice -n 19 -p $first $second
mkdir /sys/fs/cgroup/jail
record bare_cgroup -G jail -- true
echo +pids >/sys/fs/cgroup/cgroup.subtree_control
echo $second >/sys/fs/cgroup/jail/cgroup.procs

record all -a --all-user -- until_sampled all.data
record user -u nobody --all-user -- until_sampled user.data
su nobody -c 'exec sleep 600' &
sleeper=$!
record wall_all --wall -a -- sleep 2
record wall_user --wall -u nobody -- sleep 2
kill $sleeper
record cgroup -G jail --all-user -- until_sampled cgroup.data
record missing_cgroup -G absent -- true
# `mover` maps its code on CPU 0, which is not sampled, and only then comes to CPU 1.
record cpu -C 1 --all-user -- taskset -c 0 sh -c \
  'mover 1000 >/tmp/mover & until [ -s /tmp/mover ]; do :; done; taskset -p 2 $!; wait'

# Paranoid levels.
sysctl -w kernel.perf_event_paranoid=3
record_as_nobody level3 -- true
step doctor3 as_nobody hotline doctor
sysctl -w kernel.perf_event_paranoid=2
record_as_nobody level2 -p $second -- until_sampled level2.data
record_as_nobody level2_all -a -- true

su nobody -c 'exec hotline top --stdio -F 500' >fallback.out 2>&1 &
top=$!
while kill -0 $top && ! grep -q heavy fallback.out; do sleep 0.5; done
kill $top
wait $top
sysctl -w kernel.perf_event_paranoid=1
record_as_nobody level1 -e cpu-clock:k -- dd if=/dev/zero of=/dev/null bs=1M count=300
record_as_nobody level1_all -C 0 -- true
sysctl -w kernel.perf_event_paranoid=0
record_as_nobody level0 -a -- until_sampled level0.data
step doctor_root hotline doctor
kill $first $second

# The kernel, a module and a BPF program.
echo lz4hc >/sys/block/zram0/comp_algorithm
echo 64M >/sys/block/zram0/disksize
cat >/bin/load_kernel <<'END'
#!/bin/sh
dd if=/bin/hotline of=/dev/zram0 bs=1M count=8 conv=fsync
dd if=/dev/zero of=/dev/null bs=1 count=1500000
END
chmod 755 /bin/load_kernel
record kernel -a -- load_kernel
step kernel_top hotline top --stdio -F 500 -f 1 -E 40 -- load_kernel
bpf_spinner >/tmp/spinner &
spinner=$!
started /tmp/spinner
record bpf -p $spinner -- until_sampled bpf.data
kill $spinner

step tracepoint hotline record -N -o tracepoint.data -e 'sched:sched_process_[ef]*' -- \
  sh -c '/bin/true; exit'
step tracepoint_list hotline list 'sched:sched_sw*'

# Faults.
record offline -a --all-user -- sh -c \
  'echo 0 >/sys/devices/system/cpu/cpu1/online; burn 500; echo 1 >/sys/devices/system/cpu/cpu1/online'
mkdir /small
mount -t tmpfs -o size=32k none /small
step full hotline record -N -F 1000 -o /small/full.data -- burn 60000
cp /small/full.data .
step full_cache hotline record --buildid-dir /small/cache --all-user -F 500 -o full_cache.data -- burn 200
sysctl -w kernel.perf_event_max_sample_rate=300
step slow_kernel hotline record -N -o slow_kernel.data -- true
