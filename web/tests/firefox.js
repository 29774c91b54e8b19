// On write_bursts(), of tests/export/page_timeline_test.cpp. Playwright cannot drive Debian's
// Firefox, so a script is added to the page, and tells what it sees on standard output.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { pathToFileURL } from "node:url";

const preferences = {
  "browser.dom.window.dump.enabled": true,
  // It has no need of the network.
  "network.dns.disabled": true,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
};

function visit() {
  const tell = () => {
    const plot = document.querySelector(".plot canvas");
    const [x, y] = [(plot.width * 1.1) / 8, plot.height / 4];
    const [red, green, blue] = plot.getContext("2d").getImageData(x, y, 1, 1).data;
    const isLit = Math.min(red, green, blue) < 230;
    const ranges = document.querySelectorAll(".marks div").length;
    window.dump(`seen: ${document.querySelector("h3").textContent} ${ranges} ${isLit}\n`);
  };
  const later = (step) => setTimeout(step, 0);
  addEventListener("load", () =>
    later(() => {
      tell();
      if (location.hash) {
        addEventListener("popstate", () => later(tell));
        history.back();
        return;
      }
      document.querySelector(".episodes button").click();
      later(() => {
        tell();
        location.reload();
      });
    }),
  );
}

test("a burst opens, Reload keeps it, and Back leaves it", { timeout: 200_000 }, async () => {
  const profile = `${process.env.PAGE}.profile`;
  mkdirSync(profile);
  const lines = Object.entries(preferences).map(([name, to]) => `user_pref("${name}", ${to});\n`);
  writeFileSync(`${profile}/user.js`, lines.join(""));
  appendFileSync(process.env.PAGE, `<script type="module">(${visit})()</script>`);
  const address = pathToFileURL(process.env.PAGE).href;
  const firefox = spawn(
    "firefox-esr",
    ["--headless", "--no-remote", "--profile", profile, address],
    {
      stdio: ["ignore", "pipe", "inherit"],
      timeout: 180_000,
    },
  );
  const ended = once(firefox, "exit");
  const seen = [];
  for await (const line of createInterface(firefox.stdout)) {
    if (line.startsWith("seen: ") && seen.push(line.slice("seen: ".length)) === 4) break;
  }
  firefox.kill();
  await ended;
  assert.deepEqual(seen, ["parse 0 false", "sweep 4 true", "sweep 4 true", "parse 0 false"]);
});
