// On forty sampled lines of a file that is gone, and had a long path.
import assert from "node:assert/strict";
import { pageTest } from "./browser.js";

pageTest("the assembly gets the room, and the reason is in full on request", async (page) => {
  const heightOf = async (pane) => (await page.locator(pane).boundingBox()).height;
  assert.ok((await heightOf(".assembly")) > 2 * (await heightOf(".source")));
  const reason = page.locator(".function details");
  assert.match(await reason.innerText(), /^no source for .{1,80}…$/);
  await reason.locator("summary").click();
  assert.match(await reason.innerText(), /x{200}\/lost\.c/);
});
