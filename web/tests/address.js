// On write_bursts(), of tests/export/page_timeline_test.cpp.
import assert from "node:assert/strict";
import { flamePoint, fragmentOf, pageTest, press, textOf } from "./browser.js";

async function viewOf(page) {
  const parts = [".figures", ".range", "h3", "output", "[aria-sort]", "#flame .selection .box"];
  return {
    texts: await Promise.all(parts.map((part) => textOf(page, part))),
    search: await page.getByLabel("Search").inputValue(),
    isZoomed: await page.getByRole("button", { name: "Reset zoom" }).isEnabled(),
    isTimeZoomed: await page.getByRole("button", { name: "Zoom out" }).isEnabled(),
  };
}

// The page's own listener is the earlier one, so the view is restored by the time that this ends.
function travel(page, steps) {
  return page.evaluate(
    (steps) =>
      new Promise((arrived) => {
        addEventListener("popstate", () => arrived(), { once: true });
        history.go(steps);
      }),
    steps,
  );
}

pageTest("Reload keeps the view, and Back undoes each step", async (page) => {
  const steps = [
    () => page.getByRole("button", { name: /4 bursts/ }).click(),
    () => page.getByRole("button", { name: "Zoom to range" }).click(),
    () => page.getByLabel("Search").pressSequentially("swe"),
    async () => page.locator(".flame canvas").click({ position: await flamePoint(page, 2, 0.7) }),
    () => page.locator(".functions").getByTitle("compact", { exact: true }).click(),
    () => page.getByRole("button", { name: "Total" }).click(),
  ];
  const views = [];
  for (const step of steps) {
    const before = await viewOf(page);
    views.push(before);
    await step();
    assert.notDeepEqual(await viewOf(page), before);
  }
  const last = await viewOf(page);
  await page.getByRole("link", { name: "Recording" }).click();
  await page.reload();
  assert.deepEqual(await viewOf(page), last);
  for (const view of views.toReversed()) {
    await travel(page, -1);
    assert.deepEqual(await viewOf(page), view);
  }
  await travel(page, steps.length);
  assert.deepEqual(await viewOf(page), last);
});

pageTest("a link shows the same range, and a damaged one the whole run", async (page) => {
  const open = async (fragment) => {
    const address = `${page.url().split("#")[0]}#${fragment}`;
    await page.evaluate((wanted) => history.replaceState(null, "", wanted), address);
    await page.reload();
  };
  await open("range=3-3.2&order=callees");
  assert.equal(await textOf(page, "h3"), "sweep");
  assert.equal(await page.getByLabel("Order").inputValue(), "Callees first");
  await open("event=7&threads=-1&range=9-x_5-2&window=a&zoom=1e9&function=<b>&exactly=x&sort=%");
  assert.match(await textOf(page, ".figures"), /^12,000 samples/);
  await press(page, "/", "p");
  assert.match(await fragmentOf(page), /#search=p$/);
});
