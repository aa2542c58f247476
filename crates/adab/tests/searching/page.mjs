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
  assert.deepEqual(await texts("body script, img"), []);

  await search("green tea", "?limit=1");
  assert.deepEqual(await directions("html, li"), ["ltr", "ltr"]);
  await Promise.all([page.waitForNavigation(), page.click("[rel=next]")]);
  assert.deepEqual(await directions("html, li, cite span"), ["ltr", "rtl", "ltr"]);

  await search("شاي اخضر");
  assert.deepEqual(await directions("html, [name=q], li"), ["rtl", "rtl", "rtl"]);
  assert.deepEqual(await texts("mark"), ["الشاي", "الأخضر"]);

  // The home page says what it searches, and suggests titles.
  await page.goto(process.argv[2]);
  assert.match((await texts("main p"))[0], /127\.0\.0\.1\. Pages: 4/);
  await page.type("[name=q]", "deb");
  await page.waitForSelector("datalist option");
  assert.deepEqual(await page.$$eval("datalist option", (all) => all.map((it) => it.value)), ["Debian والشاي"]);

  // Back shows the earlier query, and not the one that was typed after it.
  await search("green");
  await page.type("[name=q]", " plums");
  await Promise.all([page.waitForNavigation(), page.keyboard.press("Enter")]);
  await page.goBack();
  assert.equal(await page.$eval("[name=q]", (input) => input.value), "green");

  await search("grean");
  assert.deepEqual(await texts("[role=status]"), ["Showing results for green"]);
  await page.goto(`${process.argv[2]}?q=tea&limit=1&offset=50`);
  assert.deepEqual(await texts("main > .muted, nav a"), ["Results 2–2 of 2", "Previous"]);

  // The chosen language holds for the page and for its errors.
  await page.select("[name=language]", "ar");
  await Promise.all([page.waitForNavigation(), page.click("button")]);
  assert.deepEqual(await directions("html"), ["rtl"]);
  await page.goto(`${page.url()}&offset=x`);
  assert.match((await texts("[role=alert]"))[0], /غير صالحة/);

  await page.setViewport({ width: 390, height: 800 });
  await search("figs");
  assert.match((await texts("h2"))[0], /^Figs (ripen){23}…$/);
  assert.equal(await page.$eval("html", (html) => html.scrollWidth), 390);
  await search("plums");
  assert.match((await texts("h2"))[0], /\/blank$/);

  await page.setJavaScriptEnabled(false);
  await search("green");
  assert.equal((await texts("li")).length, 1);
  assert.deepEqual(faults, []);
} finally {
  await browser.close();
}
