// On HostileRecording, of tests/export/fixtures.h.
import assert from "node:assert/strict";
import { pageTest, press, tabTo, textOf } from "./browser.js";

pageTest("every name is shown as it is, and none becomes markup", async (page) => {
  const name = String.raw`</script><img src onerror>;"{}\x0a<!--\xff 7`;
  assert.equal(await textOf(page, "h3"), name);
  assert.equal(await textOf(page, "td.object"), String.raw`<b>&amp;\x0a\xff`);
  assert.ok((await page.title()).startsWith(String.raw`</script>;\x0a\xff 7`));
  const source = await textOf(page, ".source");
  assert.ok(source.includes(String.raw`</script><i>;\x0a\xfe.c`));
  assert.ok(source.includes("// </script><script>alert(2)</script>;"));
  assert.ok((await textOf(page, "dl")).includes(String.raw`record </script>\x0a\xffHost<i>\xff`));

  await tabTo(page, ".flame");
  await press(page, "ArrowDown");
  assert.ok((await textOf(page, "#flame .selection .name")).startsWith(name));
  assert.equal(await page.locator("img, i, b, script").count(), 0);
});
