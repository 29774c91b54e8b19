// In seconds: copy_part 1 → 0, heavy 1 → 3, serve 1 → 1.01. All are called by main.
import assert from "node:assert/strict";
import { flameHue, pageTest, press, rowsOf, tabTo, testReadability, textOf } from "./browser.js";

const huesAt = (page, ...places) => Promise.all(places.map((across) => flameHue(page, 2, across)));

testReadability();

pageTest("what has gone is blue, what has grown is red, and noise is grey", async (page) => {
  assert.deepEqual(await huesAt(page, 0.07, 0.4, 0.9), ["blue", "red", "grey"]);
  await page.getByLabel("Width").selectOption("New");
  assert.deepEqual(await huesAt(page, 0.07, 0.7, 0.9), ["red", "red", "grey"]);
  await page.getByLabel("Width").selectOption("Old");
  assert.deepEqual(await huesAt(page, 0.3, 0.6, 0.7), ["blue", "red", "grey"]);
  await page.getByLabel("Compare").selectOption("Share of the run");
  assert.deepEqual(await huesAt(page, 0.3, 0.6, 0.7), ["blue", "red", "blue"]);
});

pageTest("rows have the change in time and in share, and lead to their boxes", async (page) => {
  assert.match(await textOf(page, ".figures"), /^3.00 s → 4.01 s of CPU time\+1.01 s \+34%/);
  assert.deepEqual(await rowsOf(page, ".changes tbody tr"), [
    "+2.00 s|+200%|1.00 s|3.00 s|+41.48 pt|heavy|known_profile",
    "−1.00 s|gone|1.00 s|0|−33.33 pt|copy_part|known_profile",
    "~ +10.0 ms|+1.0%|1.00 s|1.01 s|−8.15 pt|serve|known_profile",
  ]);
  await tabTo(page, ".changes tr");
  await press(page, "End", "Enter");
  assert.match(
    await textOf(page, "#flame .selection .box"),
    /^serve .*\(\+10.0 ms, within noise\)/,
  );
});

pageTest("callees come first on request, and a search has old and new totals", async (page) => {
  await page.getByLabel("Order").selectOption("Callees first");
  for (const depth of [1, 2]) {
    const hues = await Promise.all([0.07, 0.4, 0.9].map((at) => flameHue(page, depth, at)));
    assert.deepEqual(hues, ["blue", "red", "grey"]);
  }
  await page.getByLabel("Search").fill("v");
  const found = "2.00 s → 4.01 s (+2.01 s) in 2 places of 2 functions";
  assert.equal(await textOf(page, "output"), found);
  await page.getByLabel("Filter").fill("v");
  assert.match(await textOf(page, ".rest"), /^Together 2.00 s → 4.01 s \(\+2.01 s\)/);
  await page.reload();
  assert.equal(await page.getByLabel("Order").inputValue(), "Callees first");
  assert.equal(await textOf(page, "output"), found);
});
