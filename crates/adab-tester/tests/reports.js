// Reads adab's HTML reports on a phone and on paper: node reports.js FILE...

import assert from "node:assert/strict";
import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { PAPER, PHONE, cutOff, drawnInOrder, english, launch, screenshot } from "./browser.js";

const browser = await launch();
try {
  const page = await browser.newPage();
  for (const path of process.argv.slice(2)) {
    const name = basename(path, ".html");
    await page.goto(pathToFileURL(path).href);
    for (const [media, viewport] of [["screen", PHONE], ["print", PAPER]]) {
      await page.setViewport(viewport);
      await page.emulateMediaType(media);
      await screenshot(page, `${name}-${media}`);
      assert.deepEqual(await cutOff(page), [], `${name}, ${media}`);
    }

    // Printers leave backgrounds out, so a legend's colours must not be one.
    const swatches = await page.$$eval(".legend i", (nodes) => nodes.map((node) => parseFloat(getComputedStyle(node).borderTopWidth)));
    assert.ok(swatches.every((width) => width > 0), name);
    if (await page.$eval("body", (body) => body.textContent.includes("/أخبار/2024"))) {
      assert.ok(await drawnInOrder(page, "code, span[dir=ltr], pre span", ["أخبار", "2024"]), name);
    }
    assert.doesNotMatch(await page.$eval("body", (body) => body.innerText), /%D8%A3|xn--/i, name);
    if (name.endsWith("-ar")) {
      assert.equal(await page.$eval("h1", (node) => getComputedStyle(node).direction), "rtl", name);
      assert.deepEqual(await english(page), [], name);
    }
  }
} finally {
  await browser.close();
}
