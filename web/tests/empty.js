import assert from "node:assert/strict";
import { pageTest, press, tabTo, textOf } from "./browser.js";

pageTest("it says that there is nothing, and keys do no harm", async (page) => {
  assert.match(await textOf(page, ".figures"), /^0 samples/);
  assert.match(await textOf(page, ".notices[open]"), /has no samples/);
  await tabTo(page, ".flame");
  await press(page, "ArrowDown", "ArrowLeft", "ArrowUp", "Enter", "n", "c", "Escape");
  assert.match(await textOf(page, "#flame .selection .box"), /0 samples/);
});
