// Uses the page as a person would: node page.js URL server|wasm

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PAPER, PHONE, cutOff, drawnInOrder, english, launch, paste, screenshot, settled } from "./browser.js";

const [url, engine] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "adab-tester-"));
const browser = await launch();
try {
  const page = await browser.newPage();
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  await page.goto(`${url}?lang=en`);
  await settled(page);
  await screenshot(page, "tester");
  const requests = [];
  const noteRequest = (request) => requests.push(request.url());
  page.on("request", noteRequest);

  const texts = (selector) => page.$$eval(selector, (nodes) => nodes.map((node) => node.textContent));
  const value = (selector) => page.$eval(selector, (node) => node.value);
  const row = (token) =>
    page.$$eval("#matrix tr", (rows, token) => {
      const found = rows.find((row) => row.querySelector("bdi").textContent === token);
      return [...found.querySelectorAll("td")].map((cell) => cell.textContent);
    }, token);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
    await settled(page);
  };
  const click = async (selector) => {
    await page.focus(selector);
    await press("Enter");
  };

  // The answer follows the typing, and a plain Yes has the group beside it.
  await paste(page, "#robots", "");
  await paste(page, "#urls", "/open\n/%d8%ae%d8%a7%d8%b5/1\n/<img src=x>");
  await page.type("#robots", "User-agent: *\nDisallow: /خاص/\nDisallow: <b>x</b>\n");
  await settled(page);
  assert.deepEqual(await row("GPTBot"), ["*", "Yes", "–", "–", "Yes"]);
  assert.deepEqual(await texts("#findings li.error > p:first-child"), ["Error line 3 not-a-path"]);
  assert.doesNotMatch((await texts("#fix-state")).join(), /Nothing to change/);

  // The keyboard alone picks a URL, shows its deciding line, and goes there.
  await press("Tab", "Tab", "Tab", "ArrowRight");
  assert.deepEqual((await row("Googlebot")).slice(0, 2), ["*", "No line 2"]);
  assert.deepEqual(await texts("#tested code"), ["/خاص/1"]);
  assert.deepEqual(await texts("#marks .refuses"), ["2"]);
  await press("Tab", "ArrowRight");
  assert.deepEqual(await texts("#marks .active"), ["2"]);
  await press("Enter");
  assert.deepEqual(await page.evaluate(() => [document.activeElement.id, document.activeElement.selectionStart]), ["robots", 14]);
  await press(...Array(6).fill("Tab"));
  assert.equal(await page.evaluate(() => document.activeElement.name), "training");

  // The fix says what it cannot do, and a download says that it lacks the fix.
  const unfixed = await value("#robots");
  await page.select("select[name=training]", "block");
  await page.select("select[name=ai-search]", "allow");
  await settled(page);
  assert.match((await texts("#diff .added")).join(""), /\+User-agent: GPTBot\n/);
  assert.deepEqual(await texts("#download"), ["Download without this change"]);
  await click("#apply");
  assert.deepEqual(await texts("#download"), ["Download"]);
  assert.doesNotMatch((await texts("#fix-state")).join(), /Nothing to change/);
  assert.match((await texts("#wishes")).join(), /Google-Extended.*Bingbot.*add_header X-Robots-Tag "noarchive/s);
  assert.match((await row("Google-Extended"))[4], /^No line/);
  assert.equal((await page.$$("main img, main b")).length, 0);
  page.off("request", noteRequest);
  assert.deepEqual(new Set(requests), new Set(engine === "wasm" ? [] : [`${url}answer`]));

  // A reload or Back keeps everything, and Apply can still be undone.
  const everything = () => Promise.all(["#robots", "#urls", "select[name=training]", "#tabs :checked"].map(value));
  const before = await everything();
  await page.reload();
  await settled(page);
  assert.deepEqual(await everything(), before);
  await page.goto("about:blank");
  await page.goBack();
  await settled(page);
  assert.deepEqual(await everything(), before);
  await click("#undo");
  assert.equal(await value("#robots"), unfixed);
  await click("#clear");
  assert.deepEqual(await everything(), ["", "", "leave", "0"]);
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(localStorage)), /Disallow/);
  await click("#undo");
  assert.equal(await value("#robots"), unfixed);

  // A file keeps its line endings from Open, through the fix, to Copy and Download.
  const lines = ["User-agent: *", "Disallow: /أخبار/2024$", "Disallow: مسودات/", `Disallow: ${"long/".repeat(60)}`, ""];
  writeFileSync(join(folder, "robots.txt"), lines.join("\r\n"));
  await (await page.$("#picker")).uploadFile(join(folder, "robots.txt"));
  await page.waitForFunction(() => document.querySelector("#robots").value.includes("2024"));
  await settled(page);
  await click("#apply");
  await page.evaluate(() => {
    window.outputs = [];
    navigator.clipboard.writeText = async (text) => window.outputs.push(text);
    URL.createObjectURL = (blob) => window.outputs.push(blob.text());
    HTMLAnchorElement.prototype.click = () => {};
  });
  await click("#copy");
  await click("#download");
  const [copied, downloaded] = await page.evaluate(() => Promise.all(window.outputs));
  assert.ok(copied === downloaded && copied.startsWith(lines.join("\r\n")) && copied.includes("GPTBot\r\n"));
  await click("#undo");

  // A jump to a long line shows its start.
  await page.$eval("#robots", (area) => (area.scrollLeft = 500));
  await click("#findings [data-line='4']");
  assert.equal(await page.$eval("#robots", (area) => area.scrollLeft), 0);

  // Arabic runs right to left with no English in it, gives the exact fix, and keeps paths in order.
  const long = `https://a.example/${"section/".repeat(30)}`;
  await paste(page, "#urls", `${long}1\n/أخبار/2024\n${long}2`);
  await paste(page, "#agent", "Mozilla/5.0 (compatible; GPTBot/1.2)");
  await click("#language");
  await click("#matrix [data-line='2']");
  const direction = (selector) => page.$eval(selector, (node) => getComputedStyle(node).direction);
  assert.deepEqual([await direction("h1"), await direction("#robots")], ["rtl", "ltr"]);
  assert.equal((await texts("#matrix th"))[0], "GPTBot");
  assert.match((await row("GPTBot"))[1], /^لا السطر/);
  assert.ok((await texts("#findings code")).includes("Disallow: /مسودات/"));
  assert.deepEqual(await english(page), []);
  assert.ok(await drawnInOrder(page, "#tabs label", ["أخبار", "2024"]));
  for (const selector of ["#cited code", "#in-order code"]) assert.ok(await drawnInOrder(page, selector, ["أخبار", "2024", "$"]), selector);
  assert.equal(new Set(await texts("#tabs label")).size, 3);

  // Nothing is cut off on a phone or on paper, in either language.
  for (const language of ["ar", "en"]) {
    await page.evaluate(() => window.dispatchEvent(new Event("beforeprint")));
    for (const [media, viewport] of [["print", PAPER], ["screen", PHONE]]) {
      await page.setViewport(viewport);
      await page.emulateMediaType(media);
      await screenshot(page, `tester-${language}-${media}`);
      assert.deepEqual(await cutOff(page), [], `${language}, ${media}`);
    }
    await click("#language");
  }
  assert.deepEqual(problems, []);

  // A stopped server is announced on the screen, wherever the page is scrolled to.
  if (engine === "server") {
    await page.setOfflineMode(true);
    await click("#undo-fix");
    const { top, bottom, height } = await page.$eval("#failure", (node) => node.getBoundingClientRect().toJSON());
    assert.ok(height > 0 && top >= 0 && bottom <= PHONE.height && (await page.evaluate(() => scrollY)) > PHONE.height);
  }
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
