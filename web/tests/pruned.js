// On DeepRecordings, of tests/export/page_test.cpp, with more names than a page can hold.
import assert from "node:assert/strict";
import { findFunction, pageTest, press, textOf } from "./browser.js";

pageTest("stacks keep their tops over a gap, and a function has its row's share", async (page) => {
  const [row, found] = await findFunction(page, "heavy_too");
  assert.equal(row, "10.00%|10.00%|800|heavy_too|deep");
  assert.match(found, /^10.00% in [\d,]+ places?$/);
  await press(page, "ArrowUp");
  assert.match(await textOf(page, "#flame .selection .box"), /^\[frames left out\]/);

  for (const order of ["Callers first", "Callees first"]) {
    await page.getByLabel("Order").selectOption(order);
    assert.match((await findFunction(page, "heavy"))[1], /^23.00%/);
    assert.match((await findFunction(page, "main"))[1], /^100.00%/);
  }
  await page.getByLabel("Search").fill("walk1");
  assert.match(await textOf(page, "output"), /^≥ \d/);
});

pageTest("a range has each function's own cost, and says what it lacks", async (page) => {
  await page.goto(`${page.url()}#range=1-3`);
  await page.reload();
  assert.match(await textOf(page, ".range"), /totals lack the frames left out/);
  assert.equal((await findFunction(page, "heavy_too"))[0], "10.00%|10.00%|200|heavy_too|deep");
  assert.equal((await findFunction(page, "bump"))[0], "10.00%|10.00%|200|bump|deep");
});
