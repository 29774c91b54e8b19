// On write_bursts(), of tests/export/page_timeline_test.cpp.
import assert from "node:assert/strict";
import { fragmentOf, pageTest, press, tabTo, testReadability, textOf } from "./browser.js";
import { drag, isLaneFilled, isSameShare, pageFunctions, reportOfRange } from "./ranges.js";

async function assertSameAsReport(page, ...options) {
  const { events, rows } = await reportOfRange(page, ...options);
  const shown = await pageFunctions(page);
  const samples = events[0].matching_samples.toLocaleString("en-US");
  assert.ok((await textOf(page, ".figures")).startsWith(`${samples} samples`));
  assert.ok(rows.length > 0);
  assert.deepEqual([...shown.keys()].sort(), rows.map((row) => row.function).sort());
  for (const row of rows) {
    const [self, total, count] = shown.get(row.function);
    assert.equal(count, row.samples, row.function);
    assert.ok(isSameShare(self, row.percent) && isSameShare(total, row.children.percent));
  }
}

testReadability();

pageTest("a burst is named, and opens with its function first", async (page) => {
  assert.equal(await textOf(page, "h3"), "parse");
  const labels = await page.locator(".labels div").allTextContents();
  assert.deepEqual(labels, ["in parse", "100 server", "101 <i>helper"]);
  assert.match(
    await textOf(page, ".episodes"),
    /^burstcompact: 4 bursts of (19|20)\d ms, every 2.0 s/,
  );
  await page.getByRole("button", { name: /4 bursts/ }).click();
  assert.equal(await textOf(page, "h3"), "sweep");
  assert.match(await textOf(page, ".range strong"), /^4 ranges/);
  assert.equal(await page.locator(".marks div").count(), 4);
  assert.match(await textOf(page, ".function .warning"), /show the whole run/);
  assert.match(await textOf(page, ".neighbours"), /^Called bycompact 6\d\.\d\d%$/);
  await assertSameAsReport(page);
  await page.getByLabel("Search").fill("compact");
  assert.match(await textOf(page, "output"), /^6\d\.\d\d% in 1 place$/);
  await page.getByRole("button", { name: "Clear range" }).click();
  assert.equal(await textOf(page, "output"), "6.67% in 1 place");
});

pageTest("a drag across the lanes gives the figures of report --time", async (page) => {
  await drag(page, ".plot", [0.43, 0.5], [0.11, 0.5]);
  assert.match(await textOf(page, ".range strong"), /^0\.8\d* s to 3\.4\d* s/);
  await assertSameAsReport(page);
  await page.getByLabel("Threads").selectOption({ index: 2 });
  assert.equal(await page.locator(".labels div").count(), 2);
  await assertSameAsReport(page, "--tid", "101", "--percentage", "relative");
});

pageTest("a drag down the heat map selects part of a second", async (page) => {
  const { width } = await page.locator(".heat canvas").boundingBox();
  const fourthSecond = (52 + ((width - 52) / 8) * 3.5) / width;
  await drag(page, ".heat canvas", [fourthSecond, 20 / 168], [fourthSecond, 46 / 168]);
  assert.equal(await textOf(page, ".range strong"), "3 s to 3.2 s (200 ms)");
  assert.equal(await textOf(page, "h3"), "sweep");
  await assertSameAsReport(page);
});

pageTest("keys move, resize and zoom to a range", async (page) => {
  await tabTo(page, ".lanes");
  await press(page, "ArrowRight", "ArrowRight", "]");
  assert.equal(await textOf(page, ".range strong"), "0.16 s to 0.48 s (320 ms)");
  await assertSameAsReport(page);
  await press(page, "Enter");
  assert.match(await fragmentOf(page), /window=0.12-0.52/);
  await press(page, ...Array(8).fill("+"));
  assert.match(await fragmentOf(page), /window=0.31\d-0.32\d/);
  await press(page, "Escape");
  assert.match(await textOf(page, ".figures"), /^12,000 samples/);
});

pageTest("the selected function lights up the times when it ran", async (page) => {
  const litAt = (...seconds) => Promise.all(seconds.map((at) => isLaneFilled(page, 0, at / 8)));
  assert.deepEqual(await litAt(0.5, 1.1, 5.1), [true, false, false]);
  await page.locator(".functions").getByTitle("compact", { exact: true }).click();
  assert.deepEqual(await litAt(0.5, 1.1, 5.1), [false, true, true]);
});
