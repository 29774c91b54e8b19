// Says when its hot function has had time to be optimised, and runs until it is ended.
function serve(count) {
  let sum = 0;
  for (let turn = 0; turn < count; turn++) sum = (sum * 31 + turn) | 0;
  return sum;
}

while (process.cpuUsage().user < 6e5) serve(1e7);
require("node:fs").writeSync(1, "warm\n");
for (;;) serve(1e7);
