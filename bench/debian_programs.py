"""Programs from Debian's packages, as lines of shell that put them under load."""

import os
from dataclasses import dataclass
from glob import glob

from harness import Command

POSTGRES = max(glob("/usr/lib/postgresql/*/bin"), default="/usr/lib/postgresql")


@dataclass(frozen=True)
class Program:
    """Only `work` is timed, and it runs in an empty folder."""

    name: str
    work: str
    before: str = "true"
    after: str = "true"

    def command(self) -> Command:
        return ["bash", "-ec", f"{self.before}; start=$EPOCHREALTIME; ({self.work}) >/dev/null; "
                               f"echo $start $EPOCHREALTIME; {self.after}"]


def redis(benchmark_options: str) -> Program:
    """A server of its own, on a Unix socket."""
    return Program("Redis", f"redis-benchmark -s socket {benchmark_options}",
                   before="redis-server --port 0 --unixsocket socket --save '' >/dev/null & "
                          "until [ -S socket ]; do sleep 0.01; done",
                   after="kill $!; wait")


def postgres(pgbench_options: str) -> Program:
    """A server of its own, on a Unix socket."""
    user = "setpriv --reuid=65534 --regid=65534 --clear-groups" if os.geteuid() == 0 else ""
    return Program("PostgreSQL", f"{user} {POSTGRES}/pgbench -h $PWD {pgbench_options} postgres",
                   before=f"chmod 777 .; {{ {user} {POSTGRES}/initdb -N data; "
                          f"{user} {POSTGRES}/pg_ctl -D data -l log -o \"-k $PWD -h ''\" start; "
                          f"{user} {POSTGRES}/pgbench -h $PWD -i postgres; }} >/dev/null",
                   after=f"{user} {POSTGRES}/pg_ctl -D data -m immediate stop >/dev/null")
