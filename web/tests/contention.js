// The two fields have been moved apart, but the made-up loads of each are still contended.
import assert from "node:assert/strict";
import { pageTest, textOf } from "./browser.js";

pageTest("contended data is listed by its fate", async (page) => {
  assert.match(await textOf(page, ".summary"), /takes 100.0% → 0.0% of HITMs/);
  assert.deepEqual(await page.locator(".fates li").allTextContents(), [
    "appearedPair::right 0.0% → 50.0% · unknown sharing in load_right at access_patterns.c:37",
    "stayedPair::left 100.0% → 50.0% · false → unknown sharing in load_left at access_patterns.c:36",
  ]);
});
