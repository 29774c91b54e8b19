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
    await textOf(page, ".selection .box"),
    /^heavy deep18.00%.*total 23.00% · self 18.00%$/,
  );
  await page.getByLabel("Search").fill("");
  await page.getByLabel("Search").fill("heavy");
  assert.equal(await textOf(page, "output"), "33.00% in 3 places of 2 functions");
});

pageTest(
  "self is in the function that holds the code, and not in what it inlines",
  async (page) => {
    const [row] = await findFunction(page, "light");
    assert.equal(row, "10.00%|10.00%|800|light|deep");
    assert.match(
      await textOf(page, ".selection .box"),
      /1 sample · self 0.01%In all places: total 10.00% · self 10.00%$/,
    );
    await press(page, "ArrowDown");
    assert.match(
      await textOf(page, ".selection .box"),
      /^bumpinlined.*1 sampleIn all places: total 10.00%$/,
    );
  },
);
