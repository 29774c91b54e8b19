import assert from "node:assert/strict";
import { pageTest, testReadability, textOf } from "./browser.js";

testReadability();

pageTest("a finding has its verdict, its picture, its lines of code and its fix", async (page) => {
  assert.match(
    await textOf(page, ".line summary"),
    /^FALSE SHARING 100.0% of HITMs in pair, global/,
  );
  assert.deepEqual(await page.locator(".picture .label").allTextContents(), [
    "",
    "fields",
    "100 left",
    "101 <b>right</b>",
  ]);
  const uses = await page
    .locator(".byte")
    .evaluateAll((bytes) => bytes.map((byte) => byte.textContent || ".").join(""));
  assert.equal(
    uses,
    "W".repeat(8).padEnd(64, ".") + "W".repeat(8).padStart(16, ".").padEnd(64, "."),
  );

  const field = await page.locator(".picture .field", { hasText: "right" }).boundingBox();
  const byte = await page
    .locator(".byte")
    .nth(64 + 8)
    .boundingBox();
  assert.ok(Math.abs(field.x - byte.x) < 4);
  assert.match(await textOf(page, ".advice"), /^Fix: .*right/);

  await page.locator(".fields li", { hasText: "load_right" }).last().getByRole("button").click();
  assert.equal(await textOf(page, "h3"), "load_right");
  assert.match(await page.evaluate(() => document.activeElement.textContent), /load_right/);
});
