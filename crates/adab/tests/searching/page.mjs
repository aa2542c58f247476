// Drives the search page in Chromium: node page.mjs URL

import assert from "node:assert/strict";
import process from "node:process";
import { launch } from "../../../adab-tester/tests/browser.js";

const browser = await launch();
try {
  const page = await browser.newPage();
  const faults = [];
  page.on("dialog", (dialog) => {
    faults.push(dialog.message());
    return dialog.dismiss();
  });
  const texts = (selector) => page.$$eval(selector, (all) => all.map((it) => it.textContent));
  const directions = (selector) =>
    page.$$eval(selector, (all) => all.map((it) => (it.matches(":dir(rtl)") ? "rtl" : "ltr")));
  const search = async (query, parameters = "") => {
    await page.goto(process.argv[2] + parameters);
    await page.type("[name=q]", query);
    await Promise.all([page.waitForNavigation(), page.keyboard.press("Enter")]);
    assert.equal(await page.$eval("[name=q]", (input) => input.value), query);
  };

  await search('green "></title><script>alert(3)</script>');
  assert.deepEqual(await texts("h2"), ["<img src=x onerror=alert(1)> tea"]);
  assert.deepEqual(await texts("li p"), ["Green tea <script>alert(2)</script> is hot."]);
  assert.deepEqual(await texts("script, img"), []);

  await search("green tea", "?limit=1");
  assert.deepEqual(await directions("html, li"), ["ltr", "ltr"]);
  await Promise.all([page.waitForNavigation(), page.click("[rel=next]")]);
  assert.deepEqual(await directions("html, li, cite bdi"), ["ltr", "rtl", "ltr"]);

  await search("شاي اخضر");
  assert.deepEqual(await directions("html, [name=q], li"), ["rtl", "rtl", "rtl"]);
  assert.deepEqual(await texts("mark"), ["الشاي", "الأخضر"]);
  assert.deepEqual(faults, []);
} finally {
  await browser.close();
}
