// On write_bursts(), of tests/export/page_timeline_test.cpp.
import assert from "node:assert/strict";
import { pageTest, rowsOf, textOf } from "./browser.js";

const choose = (page, name) => page.locator(".functions").getByTitle(name, { exact: true }).click();

pageTest("a list of callers says how many more there are, and which are inlined", async (page) => {
  await choose(page, "hash");
  assert.match(
    await textOf(page, ".neighbours .links > :has(.tag)"),
    /for_each.*inlined 6\.\d\d%$/,
  );
  await page.getByRole("button", { name: "and 3 more" }).click();
  assert.equal(await page.locator(".neighbours .links .name").count(), 9);
});

pageTest("a caller opens at the call, though it is hottest elsewhere", async (page) => {
  const selected = async (pane) => (await rowsOf(page, `${pane} tr[aria-selected]`))[0];
  await choose(page, "serve");
  assert.doesNotMatch(await selected(".source"), /compact|parse/);
  for (const callee of ["compact", "parse"]) {
    await choose(page, callee);
    await page.getByRole("button", { name: "serve", exact: true }).click();
    assert.ok((await selected(".source")).endsWith(` ${callee}();`));
    assert.ok((await selected(".assembly")).includes(callee));
  }
});

pageTest("the assembly has room on a small laptop", async (page) => {
  await page.setViewportSize({ width: 1280, height: 600 });
  await page.getByRole("button", { name: /4 bursts/ }).click();
  await choose(page, "serve");
  const pane = await page.locator(".assembly .rows").boundingBox();
  const row = await page.locator(".assembly tbody tr").first().boundingBox();
  assert.ok(pane.height > 10 * row.height);
});
