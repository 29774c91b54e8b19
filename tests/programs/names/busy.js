// node busy.js SECONDS: one function for the first half, and another, compiled later, for the rest.
function earlyWork(count) {
  let sum = 0;
  for (let turn = 0; turn < count; turn++) sum = (sum * 31 + turn) | 0; // the early line
  return sum;
}

function lateWork(count) {
  let sum = 1;
  for (let turn = 0; turn < count; turn++) sum = (sum * 17) ^ turn;
  return sum;
}

const half = Number(process.argv[2]) * 5e5;
for (const work of [earlyWork, lateWork]) {
  const start = process.cpuUsage();
  while (process.cpuUsage(start).user < half) work(1e6);
}
