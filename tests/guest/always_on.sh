# shellcheck shell=dash disable=SC2016
# Runs in the QEMU guest, for always_on_test.cpp.

# Counting and filtering need the whole system, or tracepoints.
step stat_all hotline stat -a -A -x, -e cpu-clock -- sleep 1
echo +pids >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/shop.service
step stat_cgroup hotline stat -G shop.service -x, -e faults -- sh -c \
  'touch_pages 9000 0; echo $$ >/sys/fs/cgroup/shop.service/cgroup.procs; touch_pages 3000 0'
exits='for status in 0 1 2 3 4; do sh -c "exit $status"; done; exit 0'
step stat_filter hotline stat -x, -e syscalls:sys_enter_exit_group --filter 'error_code > 1' \
  -e syscalls:sys_enter_exit_group -- sh -c "$exits"
step filter hotline record -N -o filter.data -e syscalls:sys_enter_exit_group \
  --filter 'error_code > 1' --filter 'error_code != 3' -- sh -c "$exits"
step bad_filter hotline record -N -e sched:sched_switch --filter 'no_such_field == 1' -- true

# The command of the systemd unit, as systemd would expand it.
mkdir -p /var/lib/hotline
# shellcheck disable=SC2034  # The unit's command line has it.
HOTLINE_OPTIONS=$(sed -n 's/^Environment="HOTLINE_OPTIONS=\(.*\)"$/\1/p' /hotline.service)
eval "$(sed -n 's/^ExecStart=//p' /hotline.service) 2>unit.err &"
unit=$!
until grep -q hotline-rings /proc/$unit/task/*/comm; do kill -0 $unit || exit; sleep 0.2; done
burn 2000
dd if=/dev/zero of=/dev/null bs=1M count=1000
kill -USR2 $unit
until grep -q 'as asked' unit.err; do kill -0 $unit || exit; sleep 0.2; done
kill $unit
wait $unit
step archive hotline archive --buildid-dir /var/lib/hotline/debug -o unit.hotline /var/lib/hotline/perf.data.2*

# A full disk, under rotation and under a flight recorder.
mkdir /small
mount -t tmpfs -o size=96k none /small
step full hotline record -N --all-user -F 1000 --switch-output=20K -o /small/perf.data -- burn 60000
cp /small/perf.data* .
step full_flight hotline record -N --all-user --last 60s -o /small/flight.data -- sh -c \
  'burn 300; kill -USR2 $PPID; sleep 2; rm /small/perf.data*; burn 300'
cp /small/flight.data .

# The cache shares blocks where the file system can.
mkdir /shared
step mount mount -t btrfs -o loop /btrfs.img /shared
cp /bin/burn /shared/large
dd if=/dev/urandom bs=1M count=20 >>/shared/large
sync
df -k /shared >before.df
step cloned hotline record --all-user -F 500 --buildid-dir /shared/cache -o cloned.data -- /shared/large 300
sync
df -k /shared >after.df
dd if=/dev/zero of=/shared/large bs=64k count=1 conv=notrunc
step cloned_report hotline report --buildid-dir /shared/cache -i cloned.data
