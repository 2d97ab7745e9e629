// node race.js PAGE: works through the page of the race lesson as a class would.
import assert from "node:assert/strict";
import { advanceTo, open, press, shown, withPage } from "./chromium.js";

await withPage(async (page) => {
  const text = (/** @type {string} */ selector) => shown(page, selector).first().innerText();
  await open(page, process.argv[2]);

  const opening = await text("h2");
  await press(page, ["ArrowRight"]);
  assert.notEqual(await text("h2"), opening);
  await press(page, ["ArrowLeft"]);
  assert.equal(await text("h2"), opening);

  await advanceTo(page, ".question");
  assert.equal(await shown(page, ".answer").isVisible(), false, "the answer waits for the vote");
  await press(page, "1");
  assert.equal(await shown(page, ".answer").isVisible(), true);
  assert.match(await text(".options .right"), /2, 12 or 14/);

  await advanceTo(page, ".replay");
  const output = () => shown(page, ".grid:has(figcaption:text-is('output')) .box").allInnerTexts();
  const before = await text(".replay");
  await press(page, ["ArrowDown", "ArrowDown"]);
  assert.match(await text(".variables"), /row = 0/);
  assert.equal(await shown(page, ".line.focus").count(), 1);
  await press(page, ["ArrowUp", "ArrowUp"]);
  assert.equal(await text(".replay"), before, "stepping back undoes everything");
  while ((await page.locator("#next").innerText()).startsWith("Run on")) await press(page, ["ArrowRight"]);
  assert.equal((await output()).join(" "), "14 17 20 23 30 37 44 51 46 57 68 79");

  await advanceTo(page, ".writers");
  assert.equal(await shown(page, ".box.fault").count(), 12);
  assert.equal(await shown(page, ".writers .arrow").count(), 24);

  await advanceTo(page, ".scheduler");
  for (const [order, result] of [["1212", "12"], ["1221", "2"], ["1122", "14"]]) {
    await press(page, `r${order}`);
    assert.equal(await text(".shared output"), result, order);
  }
  assert.equal(await shown(page, ".results .found").count(), 3);
  await press(page, "u");
  assert.equal(await text(".shared output"), "2", "undo takes the last store back");
  await shown(page, ".player").last().click();
  assert.equal(await text(".shared output"), "14");

  await advanceTo(page, ".writers");
  assert.equal(await shown(page, ".box.good").count(), 12);
  assert.equal(await shown(page, ".writers .arrow").count(), 12);
});
