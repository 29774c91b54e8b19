// On DeepRecordings, of tests/export/page_test.cpp.
import assert from "node:assert/strict";
import { findFunction, pageTest, press, textOf } from "./browser.js";

pageTest("the boxes of a function add up to its row, in either order", async (page) => {
  for (const order of ["Callers first", "Callees first"]) {
    await page.getByLabel("Order").selectOption(order);
    const [row, found] = await findFunction(page, "heavy");
    assert.equal(row, "18.00%|23.00%|1,440|heavy|deep");
    assert.match(found, /^23.00% in [\d,]+ places$/);
  }
  assert.match(
    await textOf(page, "#flame .selection .box"),
    /^heavy deep18.00%.*total 23.00% · self 18.00%$/,
  );
  await page.getByLabel("Search").fill("");
  await page.getByLabel("Search").fill("heavy");
  assert.equal(await textOf(page, "output"), "33.00% in 3 places of 2 functions");
});

pageTest("an inlined function of the user's has its own self", async (page) => {
  assert.equal((await findFunction(page, "bump"))[0], "10.00%|10.00%|800|bump|deep");
  assert.equal((await findFunction(page, "light"))[0], "|10.00%||light|deep");
  await press(page, "ArrowDown");
  assert.match(
    await textOf(page, "#flame .selection .box"),
    /^bump .*1 sample · self 0.01%In all places: total 10.00% · self 10.00%$/,
  );
});

pageTest("a search and a zoom bring their result into view", async (page) => {
  const rowsInView = () =>
    page.locator(".flame").evaluate((flame) => {
      const { top, bottom } = flame.getBoundingClientRect();
      const edges = [Math.max(top, 0), Math.min(bottom, innerHeight)];
      return edges.map((edge) => (edge - top + flame.scrollTop) / 20);
    });
  await page.setViewportSize({ width: 1280, height: 400 });
  await page.getByLabel("Search").fill("heavy_too");
  const [first, end] = await rowsInView();
  assert.ok(first <= 32 && end >= 33, `${first} to ${end}`);

  await page.getByLabel("Search").fill("main");
  await press(page, "Enter", ...Array(12).fill("ArrowDown"), "Enter");
  assert.equal(await page.locator(".flame").evaluate((flame) => flame.scrollTop / 20), 11);
});
