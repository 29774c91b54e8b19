# shellcheck shell=dash disable=SC2016
# Runs in the x86-64 guest, for guest_test.cpp.

record() {
  name=$1
  shift
  step "$name" hotline record --buildid-dir /work/cache --all-user -F 500 -o "$name.data" "$@"
}
cat >/bin/switch_cpu <<'END'
#!/bin/sh
for state; do echo "$state" >/sys/devices/system/cpu/cpu1/online; done
END
# The program starts on the returning CPU at once, so its mappings are made before anyone listens.
cat >/bin/burn_after <<'END'
#!/bin/sh
switch_cpu "$@"
exec taskset -c 1 burn 2000
END
chmod 755 /bin/switch_cpu /bin/burn_after

record gone -a -- sh -c 'switch_cpu 0; burn 1000; sleep 1'
record new -a -- burn_after 1
record back -a -e cpu-clock,task-clock -- burn_after 0 1
record chosen -C 1 -- burn_after 0 1
record unchosen -C 0 -- burn_after 0 1
record counters -a -e '{cpu-clock,task-clock}:S' -- burn_after 0 1
record command_back --sample-cpu -- burn_after 0 1
switch_cpu 0
record command_new --sample-cpu -- burn_after 1
step top hotline top --stdio -F 500 -s cpu,sym -a -- burn_after 0 1

mkdir /sys/fs/cgroup/jail
echo +pids >/sys/fs/cgroup/cgroup.subtree_control
record cgroup -G jail -- sh -c 'echo $$ >/sys/fs/cgroup/jail/cgroup.procs; exec burn_after 0 1'

step namespace unshare -p -f --mount-proc hotline record -N -a -o namespace.data -- true

bpf_spinner with_types >/tmp/spinner &
until [ -s /tmp/spinner ]; do sleep 0.1; done
grep -F "[bpf]" /proc/kallsyms >kallsyms
step bpf hotline record -N -F 500 -o bpf.data -p $! -- sleep 2
kill $!
