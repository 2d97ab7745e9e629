// node readme-images.js [BINARY]: makes the two pictures of the README from real runs.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { advanceTo, open, press, withPage } from "./chromium.js";

const root = fileURLToPath(new URL("../..", import.meta.url));
const binary = resolve(process.argv[2] ?? join(root, "target/debug/playground"));
const images = join(root, "docs/images");
const COMMAND = [
  "check buggy.cl --global 3,2 --arg rows=3 --arg inner=2 --arg cols=4",
  "--arg left=1,2,3,4,5,6 --arg right=2,3,4,5,6,7,8,9 --arg output=zeros:12",
];

/**
 * Runs in the page: shows text with ANSI colours as a terminal would.
 * @param {string} text
 */
function showTerminal(text) {
  const colours = ["#a6aebd", "#ff9c8f", "#74dba1", "#f2c46d", "#8fb6ff", "#d9a7ff", "#7fd8e0", "#eceef2"];
  const screen = document.body.appendChild(document.createElement("pre"));
  screen.style.cssText = "margin: 0; width: 84ch; padding: 20px 24px; background: #14171d; color: #d8dce4; font: 16px/1.4 'DejaVu Sans Mono', monospace";
  for (const piece of text.split("\x1b[")) {
    const [, codes, words] = /^(?:([\d;]*)m)?(.*)$/s.exec(piece) ?? [];
    const span = screen.appendChild(document.createElement("span"));
    span.textContent = words;
    for (const code of codes?.split(";").map(Number) ?? []) {
      if (code === 1) span.style.fontWeight = "bold";
      if (code >= 30) span.style.color = colours[code % 10];
    }
  }
}

const scratch = mkdtempSync(join(tmpdir(), "playground-"));
try {
  const lesson = join(scratch, "race.html");
  execFileSync(binary, ["lesson", "race-condition", "--device", "none", "--html", lesson]);
  const cwd = join(root, "kernels/race-condition");
  const report = spawnSync(binary, `${COMMAND.join(" ")} --color always`.split(" "), { cwd, encoding: "utf8" });
  if (report.status !== 1) throw new Error(`the race was not found: ${report.stderr}`);
  mkdirSync(images, { recursive: true });
  await withPage(async (page) => {
    await page.evaluate(showTerminal, `$ playground ${COMMAND.join(" \\\n    ")}\n${report.stdout.trimEnd()}`);
    await page.locator("pre").screenshot({ path: join(images, "terminal.png") });
    await open(page, lesson);
    await advanceTo(page, ".scheduler");
    await press(page, "1122r121");
    await page.screenshot({ path: join(images, "page.png") });
  }, { viewport: { width: 1120, height: 600 } });
} finally {
  rmSync(scratch, { recursive: true });
}
