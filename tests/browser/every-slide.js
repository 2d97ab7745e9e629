// node every-slide.js PAGE...: goes through each page to its end and back on a phone, and prints the text that it saw.
import assert from "node:assert/strict";
import { PHONE, open, withPage } from "./chromium.js";

/** Runs in the page. */
function readThrough() {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const press = (/** @type {string} */ key) => document.dispatchEvent(new KeyboardEvent("keydown", { key }));
  const [first, seen, tooWide] = [main.innerText, new Set([document.title]), new Set()];
  // Chromium complains of a page whose address changes faster than a reader could change it.
  history.replaceState = () => {};
  let presses = 0;
  for (; ; presses++) {
    seen.add(main.innerText);
    if (main.scrollWidth > innerWidth) tooWide.add(main.innerText.split("\n")[0]);
    if (document.querySelector("#next")?.ariaDisabled !== "false") break;
    press("ArrowRight");
  }
  while (presses--) press("ArrowLeft");
  return { text: [...seen].join("\n"), tooWide: [...tooWide], cameBack: main.innerText === first };
}

await withPage(async (page) => {
  for (const path of process.argv.slice(2)) {
    await open(page, path);
    const { text, ...outcome } = await page.evaluate(readThrough);
    assert.deepEqual({ path, ...outcome }, { path, tooWide: [], cameBack: true });
    console.log(text);
  }
}, { viewport: PHONE });
