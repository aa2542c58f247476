// Uses the page as a person would: node page.js URL server|wasm

import assert from "node:assert/strict";
import { launch, paste, settled } from "./browser.js";

const [url, engine] = process.argv.slice(2);
const browser = await launch();
try {
  const page = await browser.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  await page.goto(`${url}?lang=en`);
  await settled(page);
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));

  const texts = (selector) => page.$$eval(selector, (nodes) => nodes.map((node) => node.textContent));
  const row = (token) =>
    page.$$eval("#matrix tr", (rows, token) => {
      const found = rows.find((row) => row.querySelector("bdi").textContent === token);
      return [...found.querySelectorAll("td")].map((cell) => cell.textContent);
    }, token);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    await settled(page);
  };

  // The answer follows the typing.
  await paste(page, "#robots", "");
  await paste(page, "#urls", "/open\n/خاص/1\n/<img src=x>");
  await page.type("#robots", "User-agent: *\nDisallow: /خاص/\nDisallow: <b>x</b>\n");
  await settled(page);
  assert.deepEqual(await row("GPTBot"), ["Yes", "–", "–", "Yes"]);
  assert.deepEqual(await texts("#findings li.error > p:first-child"), ["Error line 3 not-a-path"]);

  // The keyboard alone picks a URL, shows its deciding line, and goes there.
  await press("Tab", "Tab", "Tab", "ArrowRight");
  assert.deepEqual(await row("GPTBot"), ["No line 2", "–", "–", "No line 2"]);
  assert.deepEqual(await texts("#marks .refuses"), ["2"]);
  await press("Tab");
  assert.deepEqual(await texts("#marks .active"), ["2"]);
  await press("Enter");
  assert.deepEqual(await page.evaluate(() => [document.activeElement.id, document.activeElement.selectionStart]), ["robots", 29]);

  // The fix is shown, and applying it leaves nothing to change.
  await page.select("select[name=training]", "block");
  await settled(page);
  assert.match((await texts("#diff .added")).join(""), /\+User-agent: GPTBot\n/);
  await page.focus("#apply");
  await press("Enter");
  assert.deepEqual(await texts("#fix-state"), ["Nothing to change."]);
  assert.match((await row("Google-Extended"))[3], /^No line/);
  assert.equal((await page.$$("main img, main b")).length, 0);

  // Arabic runs right to left, keeps the choices, and leaves the file left to right.
  await page.click("#language");
  const direction = (selector) => page.$eval(selector, (node) => getComputedStyle(node).direction);
  assert.deepEqual([await direction("h1"), await direction("#robots")], ["rtl", "ltr"]);
  assert.match((await row("GPTBot"))[0], /^لا السطر/);
  assert.match((await texts("#findings li.error"))[0], /ليست مسارًا/);
  assert.equal(await page.$eval("select[name=training]", (select) => select.value), "block");

  // On a phone, nothing scrolls sideways in either language.
  await page.setViewport({ width: 360, height: 740 });
  for (const language of ["ar", "en"]) {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360, language);
    await page.click("#language");
  }

  assert.deepEqual(new Set(requests), new Set(engine === "wasm" ? [] : [`${url}answer`]));
  assert.deepEqual(problems, []);
} finally {
  await browser.close();
}
