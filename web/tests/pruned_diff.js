// On DeepRecordings, of tests/export/page_test.cpp, with more names than a page can hold.
import assert from "node:assert/strict";
import { flameHue, pageTest, press, textOf } from "./browser.js";

pageTest("a function has its whole change, and shows it on what was left out", async (page) => {
  await page.locator(".changes tbody tr").first().click();
  assert.match(await textOf(page, "output"), /^880 ms → 1.84 s \(\+960 ms\) in .*frames left out$/);
  assert.match(
    await textOf(page, "#flame .selection .box"),
    /^heavy .*self 480 ms → 1.44 s \(\+960 ms\)$/,
  );
  await press(page, "Enter");
  assert.equal(await flameHue(page, 3, 0.5), "red");
  await press(page, "ArrowUp");
  assert.match(await textOf(page, "#flame .selection .box"), /^\[frames left out\](?!.*noise)/);
});
