#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "support/requirements.h"
#include "support/subprocess.h"

namespace hotline::test::postgres_test {

// All eight clients update the one row of pgbench_branches, and go on for a while before they
// commit. The server is attached to as an ordinary user would.
TEST(SlowPostgres, ShowsItsRowLocksFirst) {
  NEEDS(unprivileged_sampling());
  NEEDS(file("/usr/lib/postgresql"));
  const std::string script = R"sh(
    hotline=$1 PATH=$(ls -d /usr/lib/postgresql/*/bin | tail -n 1):$PATH
    export PGHOST=$PWD PGDATABASE=postgres
    echo 'BEGIN; UPDATE pgbench_branches SET bbalance = bbalance + 1;
          SELECT count(*) FROM pgbench_accounts WHERE aid < 20000; END;' >work.sql
    { initdb -N data; pg_ctl -D data -l log -o "-k $PWD -h ''" start; } >&2
    trap 'pg_ctl -D data -m immediate stop >&2' EXIT
    pgbench -i >&2
    "$hotline" record -N --wall --tree -p "$(head -1 data/postmaster.pid)" -- \
      pgbench -n -c 8 -T 4 -f work.sql >&2
    echo "[$("$hotline" locks --format json),"
    echo "$("$hotline" report -s wait,function --no-children -g none --format json)]")sh";
  const nlohmann::json outputs = nlohmann::json::parse(
      output_of({"sh", "-ec", script, "sh", hotline_program()}, {.unprivileged = true}));
  const auto row_lock =
      testing::MatchesRegex("lock in (XactLockTableWait|LockTuple|heap_lock_tuple)");
  const nlohmann::json& locks = outputs[0];
  EXPECT_THAT(locks.at("locks").at(0)["name"].get<std::string>(), row_lock) << locks.dump(1);
  EXPECT_GT(locks["lock_seconds"].get<double>() / locks["thread_seconds"].get<double>(), 0.6);
  EXPECT_THAT(outputs[1]["tables"][0]["rows"][0]["wait"].get<std::string>(), row_lock);
}

}  // namespace hotline::test::postgres_test
