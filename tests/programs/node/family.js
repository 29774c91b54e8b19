// node family.js: work in a worker thread, in a child that runs in the root folder, and in children
// that end at once. It prints the files of its own folder, as it sees them afterwards.
const { execFileSync } = require("node:child_process");
const { readdirSync } = require("node:fs");
const { Worker, isMainThread } = require("node:worker_threads");

function inWorker(count) {
  let sum = 0;
  for (let turn = 0; turn < count; turn++) sum = (sum * 31 + turn) | 0;
  return sum;
}

function inChild(count) {
  let sum = 1;
  for (let turn = 0; turn < count; turn++) sum = (sum * 17) ^ turn;
  return sum;
}

function repeat(work) {
  const start = process.cpuUsage();
  while (process.cpuUsage(start).user < 3e5) work(1e7);
}

if (!isMainThread) {
  repeat(inWorker);
} else if (process.argv[2] === "child") {
  repeat(inChild);
} else {
  const options = { cwd: "/", stdio: "inherit" };
  execFileSync(process.execPath, [__filename, "child"], options);
  for (let child = 0; child < 3; child++) execFileSync(process.execPath, ["-e", "0"]);
  new Worker(__filename).on("exit", () => console.log(`files: [${readdirSync(".")}]`));
}
