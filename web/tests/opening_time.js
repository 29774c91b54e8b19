// node web/tests/opening_time.js PAGE...: how long each takes to appear, in a new tab.
import { statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { launchChromium } from "./chromium.js";

const runs = 5;

// From the start of navigation to the frame after the one that the script drew.
async function millisecondsToOpen(browser, path) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(pathToFileURL(path).href);
  const time = await page.evaluate(async () => {
    await new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)));
    return document.querySelector("canvas") ? performance.now() : NaN;
  });
  await page.close();
  return time;
}

const browser = await launchChromium();
for (const path of process.argv.slice(2)) {
  const times = [];
  while (times.length < runs) times.push(Math.round(await millisecondsToOpen(browser, path)));
  times.sort((left, right) => left - right);
  const megabytes = (statSync(path).size / 1e6).toFixed(1);
  console.log(
    `${path}: ${megabytes} MB, median ${times[runs >> 1]} ms, slowest ${times.at(-1)} ms`,
  );
}
await browser.close();
