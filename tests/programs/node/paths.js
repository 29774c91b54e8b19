// node paths.js SECONDS: short calls along two paths that share no function. `sumOfRoots` runs in
// every tier, and `viaLeft` is hot only where nothing is inlined.
function sumOfRoots(count) {
  let sum = 0;
  for (let turn = 0; turn < count; turn++) {
    sum += Math.sqrt(turn * sum + 1) % 7; // the hot line
  }
  return sum;
}

function left(item) {
  return item.size + 1;
}

function viaLeft(items) {
  let sum = 0;
  for (let index = 0; index < items.length; index++) sum += left(items[index]);
  return sum;
}

function main(seconds) {
  const items = Array.from({ length: 2000 }, (_, index) => ({ [`key${index % 9}`]: 0, size: 1 }));
  const start = process.cpuUsage();
  while (process.cpuUsage(start).user < seconds * 1e6) {
    sumOfRoots(2000);
    viaLeft(items);
  }
}

main(Number(process.argv[2]));
