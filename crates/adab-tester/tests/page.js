// Uses the page as a person would: node page.js URL server|wasm

import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { PAPER, PHONE, cutOff, drawnInOrder, english, launch, paste, screenshot, settled } from "./browser.js";

const [url, engine] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), "adab-tester-"));
const browser = await launch();
const page = await browser.newPage();
after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

const problems = [];
page.on("pageerror", (error) => problems.push(error.message));
page.on("console", (message) => message.type() === "error" && problems.push(message.text()));

const ROBOTS = "User-agent: *\nDisallow: /خاص/\nDisallow: <b>x</b>\n";
const LONG_LINE = `Disallow: ${"long/".repeat(60)}`;
const ARABIC = ["User-agent: *", "Disallow: /أخبار/2024$", "Disallow: مسودات/", LONG_LINE, ""];
const LONG_URL = `https://a.example/${"section/".repeat(30)}`;

const texts = (selector) => page.$$eval(selector, (nodes) => nodes.map((node) => node.textContent));
const value = (selector) => page.$eval(selector, (node) => node.value);
const row = (token) =>
  page.$$eval("#matrix tr", (rows, token) => {
    const found = rows.find((row) => row.querySelector("bdi").textContent === token);
    return [...found.querySelectorAll("td")].map((cell) => cell.textContent);
  }, token);

async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
  await settled(page);
}

async function click(selector) {
  await page.focus(selector);
  await press("Enter");
}

async function blockTraining() {
  await page.select("select[name=training]", "block");
  await page.select("select[name=ai-search]", "allow");
  await settled(page);
}

/** A test that starts on a page with nothing kept from before, and with this file in it. */
function onPage(name, { language = "en", robots = ROBOTS, urls = "/open", viewport = { width: 1280, height: 860 } }, use) {
  test(name, async () => {
    if (page.url().startsWith(url)) await page.evaluate(() => [localStorage, sessionStorage].forEach((store) => store.clear()));
    await page.setViewport(viewport);
    await page.emulateMediaType("screen");
    await page.goto(`${url}?lang=${language}`);
    await settled(page);
    if (robots) await paste(page, "#robots", robots);
    if (urls) await paste(page, "#urls", urls);
    await use();
    assert.deepEqual(problems.splice(0), []);
  });
}

onPage("the page opens with an example and its answers", { robots: null, urls: null }, async () => {
  assert.ok((await texts("#findings li")).length > 0);
  await screenshot(page, "tester");
});

onPage("the answer follows the typing, what is typed stays text, and nothing is sent elsewhere", { urls: "/<img src=x>" }, async () => {
  const requests = [];
  const note = (request) => requests.push(request.url());
  page.on("request", note);
  await paste(page, "#robots", "");
  await page.type("#robots", ROBOTS);
  await blockTraining();
  page.off("request", note);
  assert.deepEqual(await texts("#findings li.error > p:first-child"), ["Error line 3 not-a-path"]);
  assert.equal((await page.$$("main img, main b")).length, 0);
  assert.deepEqual(new Set(requests), new Set(engine === "wasm" ? [] : [`${url}answer`]));
});

onPage("a plain Yes has the group beside it", {}, async () => {
  assert.deepEqual(await row("GPTBot"), ["*", "Yes", "–", "–", "Yes"]);
});

onPage("the path that was tested is shown", { urls: "/%d8%ae%d8%a7%d8%b5/1" }, async () => {
  assert.ok((await row("Googlebot")).includes("No line 2"));
  assert.deepEqual(await texts("#tested code"), ["/خاص/1"]);
});

onPage("the keyboard alone picks a URL, shows its deciding line, and goes there", { urls: "/open\n/خاص/1" }, async () => {
  await page.focus("#robots");
  await press("Tab", "Tab", "Tab", "ArrowRight");
  assert.deepEqual(await texts("#marks .refuses"), ["2"]);
  await press("Tab", "ArrowRight");
  assert.deepEqual(await texts("#marks .active"), ["2"]);
  await press("Enter");
  assert.deepEqual(await page.evaluate(() => [document.activeElement.id, document.activeElement.selectionStart]), ["robots", 14]);
});

onPage("the fix is a few Tabs away", { urls: "/خاص/1" }, async () => {
  await page.focus("#robots");
  let tabs = 0;
  for (; tabs < 99 && (await page.evaluate(() => document.activeElement.name)) !== "training"; tabs++) await page.keyboard.press("Tab");
  assert.ok(tabs <= 6, `${tabs} Tabs`);
});

onPage("nothing to change is not said while an error remains", {}, async () => {
  assert.doesNotMatch((await texts("#fix-state")).join(), /Nothing to change/);
});

onPage("the fix says what it could not do", { robots: "User-agent: *\nDisallow: /a\n" }, async () => {
  await blockTraining();
  assert.match((await texts("#diff .added")).join(""), /\+User-agent: GPTBot\n/);
  await click("#apply");
  assert.doesNotMatch((await texts("#fix-state")).join(), /Nothing to change/);
  assert.match((await texts("#wishes")).join(), /Google-Extended.*Bingbot.*add_header X-Robots-Tag "noarchive/s);
  assert.match((await row("Google-Extended"))[4], /^No line/);
});

onPage("a download says that it lacks the fix", {}, async () => {
  await blockTraining();
  assert.deepEqual(await texts("#download"), ["Download without this change"]);
  await click("#apply");
  assert.deepEqual(await texts("#download"), ["Download"]);
});

const everything = () => Promise.all(["#robots", "#urls", "select[name=training]", "#tabs :checked"].map(value));

onPage("a reload or Back keeps everything, and Apply can still be undone", { urls: "/a\n/b" }, async () => {
  await page.click("#tabs label:nth-of-type(2)");
  await blockTraining();
  await click("#apply");
  const before = await everything();
  await page.reload();
  await settled(page);
  assert.deepEqual(await everything(), before);
  await page.goto("about:blank");
  await page.goBack();
  await settled(page);
  assert.deepEqual(await everything(), before);
  await click("#undo");
  assert.equal(await value("#robots"), ROBOTS);
});

onPage("Clear leaves nothing in the browser, and can be undone", {}, async () => {
  await click("#clear");
  assert.deepEqual(await everything(), ["", "", "leave", "0"]);
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(localStorage)), /Disallow/);
  await click("#undo");
  assert.equal(await value("#robots"), ROBOTS);
});

onPage("a file keeps its line endings from Open, through the fix, to Copy and Download", {}, async () => {
  writeFileSync(join(folder, "robots.txt"), ARABIC.join("\r\n"));
  const picker = await page.$("#picker");
  assert.ok(picker, "a file can be opened");
  await picker.uploadFile(join(folder, "robots.txt"));
  await page.waitForFunction(() => document.querySelector("#robots").value.includes("2024"));
  await blockTraining();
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
  assert.ok(copied === downloaded && copied.startsWith(ARABIC.join("\r\n")) && copied.includes("GPTBot\r\n"));
});

onPage("a jump to a long line shows its start", { robots: ARABIC.join("\n") }, async () => {
  await page.$eval("#robots", (area) => (area.scrollLeft = 500));
  await click("#findings [data-line='4']");
  assert.equal(await page.$eval("#robots", (area) => area.scrollLeft), 0);
});

onPage("two long URLs do not look alike on a phone", { urls: `${LONG_URL}1\n${LONG_URL}2`, viewport: PHONE }, async () => {
  assert.equal(new Set(await texts("#tabs label")).size, 2);
  assert.ok(await page.$$eval("#tabs label", (labels) => labels.every((label) => label.scrollWidth <= label.clientWidth + 1)), "no label is cut off");
});

const inArabic = { language: "ar", robots: ARABIC.join("\n"), urls: `/أخبار/2024\n${LONG_URL}` };

onPage("Arabic runs right to left with no English in it, and gives the exact fix", inArabic, async () => {
  await blockTraining();
  assert.deepEqual(await english(page), []);
  assert.ok((await texts("#findings code")).includes("Disallow: /مسودات/"));
  const direction = (selector) => page.$eval(selector, (node) => getComputedStyle(node).direction);
  assert.deepEqual([await direction("h1"), await direction("#robots")], ["rtl", "ltr"]);
  assert.match((await row("GPTBot"))[1], /^لا السطر/);
});

onPage("Arabic paths keep their order", inArabic, async () => {
  assert.ok(await drawnInOrder(page, "#tabs label", ["أخبار", "2024"]), "the URL");
  for (const selector of ["#cited code", "#at-rest div"]) assert.ok(await drawnInOrder(page, selector, ["أخبار", "2024", "$"]), selector);
  await click("#matrix [data-line='2']");
  assert.ok(await drawnInOrder(page, "#in-order code", ["أخبار", "2024", "$"]), "the line being edited");
});

onPage("nothing is cut off on a phone or on paper, in either language", inArabic, async () => {
  await blockTraining();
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
});

if (engine === "server") {
  onPage("a stopped server is announced on the screen, wherever the page is scrolled to", { viewport: PHONE }, async () => {
    await page.setOfflineMode(true);
    await page.focus("#signal");
    await press("Space");
    const { top, bottom, height } = await page.$eval("#failure", (node) => node.getBoundingClientRect().toJSON());
    assert.ok((await page.evaluate(() => scrollY)) > PHONE.height);
    assert.ok(height > 0 && top >= 0 && bottom <= PHONE.height, `the notice is at ${top}`);
    // The browser reports the failed request as an error.
    problems.length = 0;
  });
}
