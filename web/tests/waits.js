// On tests/programs/page_timeline.cpp, recorded with --wall.
import assert from "node:assert/strict";
import { pageTest, textOf } from "./browser.js";
import { drag, isSameShare, pageFunctions, reportOfRange } from "./ranges.js";

pageTest("waits have a colour, and a range has its part of each", async (page) => {
  assert.match(await textOf(page, "#timeline .legend"), /Blocked/);
  await drag(page, ".plot", [0.13, 0.5], [0.96, 0.5]);
  const { rows } = await reportOfRange(page);
  const shown = await pageFunctions(page);
  for (const name of ["main", "nap", "serve"]) {
    const { percent } = rows.find((row) => row.function === name).children;
    assert.ok(isSameShare(shown.get(name)[1], percent), `${name}: ${shown.get(name)}, ${percent}`);
  }
});
