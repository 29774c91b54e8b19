// On the recording that tests/support/known_profile.h describes.
import assert from "node:assert/strict";
import {
  flameColour,
  flamePoint,
  pageTest,
  press,
  rowsOf,
  tabTo,
  testReadability,
  textOf,
} from "./browser.js";

const selectedBox = (page) => textOf(page, "#flame .selection .box");
const selectedRow = async (page, list) => (await rowsOf(page, `${list} tr[aria-selected]`))[0];

testReadability();

pageTest("lists the hot functions, and sorts and filters them", async (page) => {
  assert.match(await textOf(page, ".figures"), /^100 samples of cpu-clock100 µs of CPU time/);
  assert.deepEqual((await rowsOf(page, ".functions tbody tr")).slice(0, 3), [
    "55.00%|55.00%|55|heavy|known_profile",
    "20.00%|20.00%|20|bump|known_profile",
    "9.00%|9.00%|9|copy_part|libpart.so",
  ]);
  await page.getByRole("button", { name: "Total" }).click();
  assert.equal((await rowsOf(page, ".functions tbody tr"))[0], "|69.00%||main|known_profile");
  assert.equal(await selectedRow(page, ".functions"), "55.00%|55.00%|55|heavy|known_profile");
  await page.getByLabel("Filter").fill("libpart");
  assert.equal(await textOf(page, "h3"), "copy_part");
  assert.match(await textOf(page, ".rest"), /^1 of \d+ functions. The others have 91 samples.$/);
});

pageTest("shows one event, in the threads of one name", async (page) => {
  await page.getByLabel("Threads").selectOption("worker one (24.0%)");
  assert.equal(await selectedRow(page, ".functions"), "62.50%|62.50%|15|heavy|known_profile");
  assert.match(await selectedBox(page), /24 samples/);
  await page.getByLabel("Event").selectOption("page-faults");
  assert.equal(await selectedRow(page, ".functions"), "75.00%|75.00%|3|bump|known_profile");
});

pageTest("the flame graph zooms to what is clicked", async (page) => {
  const click = async (depth, across) =>
    page.locator(".flame canvas").click({ position: await flamePoint(page, depth, across) });
  assert.equal((await flameColour(page, 5, 0.5)).alpha, 0);
  await click(1, 0.9);
  assert.match(await selectedBox(page), /^serve .*24.00% · 24.0 µs · 24 samples/);
  await click(5, 0.5);
  assert.match(await selectedBox(page), /^heavy .*15.00%/);
  await page.getByRole("button", { name: "Reset zoom" }).click();
  await page.locator(".flame canvas").hover({ position: await flamePoint(page, 1, 0.5) });
  assert.match(await textOf(page, ".tooltip"), /^main .*69.00%/);
  await page.getByLabel("Order").selectOption("Callees first");
  await click(1, 0.6);
  assert.match(await selectedBox(page), /^heavy .*55.00%/);
});

pageTest("a search counts a recursion once, and fades the rest", async (page) => {
  await press(page, "/");
  await page.keyboard.type("recurse");
  assert.equal(await textOf(page, "output"), "15.00% in 1 place");
  assert.equal((await flameColour(page, 2, 0.95)).alpha, 255);
  assert.ok((await flameColour(page, 1, 0.5)).alpha < 100);
  await page.getByLabel("Search").fill("heavy");
  await press(page, "Enter");
  assert.match(await selectedBox(page), /^heavy .*40.00%/);
  await press(page, "n");
  assert.match(await selectedBox(page), /^heavy .*15.00%/);
  await page.getByLabel("Search").fill("Heavy");
  assert.equal(await textOf(page, "output"), "No match");
});

pageTest("keys alone lead from the flame graph to an inlined line", async (page) => {
  await tabTo(page, ".flame");
  await press(page, "ArrowDown", "ArrowDown", "ArrowLeft", "Enter");
  assert.match(await selectedBox(page), /^light .*20.00%/);
  await press(page, "ArrowRight", "ArrowDown");
  assert.match(await selectedBox(page), /^bump .*self 20.00%/);
  await press(page, "c");
  assert.equal(await textOf(page, "h3"), "bump");
  assert.match(await selectedRow(page, ".source"), /^100.00\|10\|.*void bump\(\)/);
  await page.getByRole("button", { name: "light", exact: true }).click();
  assert.equal(await textOf(page, "h3"), "light");
  assert.match(await selectedRow(page, ".source"), /^100.00\|13\|KEPT void light/);
  assert.match(
    await selectedRow(page, ".assembly"),
    /^100.00\|100.00\|0\| +movq.*\|known_profile.cpp:10$/,
  );

  await tabTo(page, ".source tr");
  await press(page, "ArrowDown", "ArrowDown");
  assert.match(await selectedRow(page, ".source"), /^100.00\|10\|.*void bump\(\)/);
  await press(page, "ArrowUp", "ArrowUp");
  assert.match(await selectedRow(page, ".source"), /^100.00\|13\|KEPT void light/);
  await press(page, "Enter");
  assert.equal(await page.locator(".source .nested").count(), 0);
  await tabTo(page, ".assembly tr");
  await press(page, "ArrowDown");
  assert.match(await selectedRow(page, ".assembly"), /← ret/);
  await press(page, "Escape", "Home");
  assert.equal(await textOf(page, "h3"), "heavy");
});

pageTest("a function leads to its callers, and to its box", async (page) => {
  assert.equal(await textOf(page, ".neighbours"), "Called byserve 40.00%recurse 15.00%");
  await page.getByRole("button", { name: "recurse" }).click();
  assert.equal(await textOf(page, "h3"), "recurse");
  await page.getByRole("button", { name: "Find in flame graph" }).click();
  assert.match(await selectedBox(page), /^recurse .*15.00%/);
});

pageTest("the button changes the theme, and the flame graph with it", async (page) => {
  const light = await flameColour(page, 1, 0.5);
  await page.getByRole("button", { name: "Dark" }).click();
  assert.ok((await flameColour(page, 1, 0.5)).green < light.green - 15);
});
