import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

// The one on PATH: Playwright downloads none of its own.
export function launchChromium() {
  const path = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" });
  return chromium.launch({ executablePath: path.trim() });
}
