// On DeepRecordings, of tests/export/page_test.cpp. Only heavy() has changed.
import assert from "node:assert/strict";
import { flameHue, pageTest, press, rowsOf, textOf } from "./browser.js";

pageTest("growth that is spread over many boxes is no noise", async (page) => {
  const [row] = await rowsOf(page, ".changes tbody tr");
  assert.match(row, /^\+960 ms\|\+200%\|480 ms\|1.44 s\|.*\|heavy\|deep$/);
  await page.locator(".changes tbody tr").first().click();
  assert.equal(await textOf(page, "output"), "880 ms → 1.84 s (+960 ms) in 2,720 places");
  const box = await textOf(page, "#flame .selection .box");
  assert.match(box, /self 480 ms → 1.44 s \(\+960 ms\)$/);
  assert.doesNotMatch(box, /noise/);

  await press(page, "Enter");
  await page.locator(".flame").evaluate((flame) => (flame.scrollTop = 31 * 20));
  await page.getByLabel("Search").fill("");
  const top = await page.locator(".flame").evaluate((flame) => Math.floor(flame.scrollTop / 20));
  assert.equal(await flameHue(page, 31.25 - top, 0.5), "red");
});

pageTest("what has not changed is noise, and self leaves out no inlined code", async (page) => {
  await page.getByLabel("Filter").fill("light");
  assert.match((await rowsOf(page, ".changes tbody tr"))[0], /\|800 ms\|800 ms\|/);
  await page.locator(".changes tbody tr").first().click();
  assert.match(
    await textOf(page, "#flame .selection .box"),
    /self 800 ms → 800 ms \(0, within noise\)$/,
  );
  await press(page, "ArrowDown");
  assert.doesNotMatch(await textOf(page, "#flame .selection .box"), /self/);
  assert.match(await textOf(page, "#flame .selection .box"), /^bumpinlined/);
});
