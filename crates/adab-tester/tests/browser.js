// Opens the tester in a Chromium that can reach nothing but loopback.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import puppeteer from "puppeteer-core";

export async function launch() {
  const executablePath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium")).find(existsSync);
  if (!executablePath) throw new Error("chromium is not on PATH");
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run", "--disable-quic"];
  args.push("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
  if (process.getuid?.() === 0) args.push("--no-sandbox");
  return puppeteer.launch({ executablePath, args, pipe: true, defaultViewport: { width: 1280, height: 860 } });
}

export const settled = (page) => page.waitForSelector("#results[aria-busy=false]");

export async function paste(page, selector, text) {
  const fill = (field, value) => {
    field.value = value;
    field.dispatchEvent(new Event("input", { bubbles: true }));
  };
  await page.$eval(selector, fill, text);
  await settled(page);
}

export const PHONE = { width: 390, height: 844 };
/** A4 inside a printer's usual margins. */
export const PAPER = { width: 718, height: 1040 };

/** The text of everything that is drawn past an edge of the page, or is cut off by a box around it. */
export const cutOff = (page) =>
  page.evaluate(() => {
    const isCut = (node) => {
      const { left, right } = node.getBoundingClientRect();
      const box = (node.closest(".table") ?? document.documentElement).getBoundingClientRect();
      return left < box.left - 1 || right > box.right + 1 || node.scrollWidth > node.clientWidth + 1;
    };
    const drawn = [...document.querySelectorAll("td, p, li, pre, dd, h1, h2, h3, label, button")].filter((node) => node.checkVisibility());
    const { scrollWidth, clientWidth } = document.documentElement;
    return [...drawn.filter(isCut).map((node) => node.textContent), ...(scrollWidth > clientWidth ? ["the page scrolls sideways"] : [])];
  });

/** English phrases that stand outside code, which an Arabic page should not have. */
export const english = (page) =>
  page.evaluate(() => {
    const copy = document.body.cloneNode(true);
    for (const node of copy.querySelectorAll("code, pre, textarea, noscript, #printed, span[dir=ltr]")) node.remove();
    const walker = document.createTreeWalker(copy, NodeFilter.SHOW_TEXT);
    const found = [];
    while (walker.nextNode()) found.push(...(walker.currentNode.data.match(/(?<![\w.-])[A-Za-z][a-z]* [a-z]+(?![\w.-])/g) ?? []));
    return found;
  });

/** Whether these pieces of an element's text are drawn from left to right, in the order given. */
export const drawnInOrder = (page, selector, pieces) =>
  page.$$eval(
    selector,
    (nodes, pieces) => {
      const holder = nodes.findLast((node) => pieces.every((piece) => node.textContent.includes(piece)));
      const leftOf = (piece) => {
        const walker = document.createTreeWalker(holder, NodeFilter.SHOW_TEXT);
        while (walker.nextNode() && !walker.currentNode.data.includes(piece));
        const [range, start] = [new Range(), walker.currentNode.data.indexOf(piece)];
        range.setStart(walker.currentNode, start);
        range.setEnd(walker.currentNode, start + piece.length);
        return range.getBoundingClientRect().left;
      };
      return pieces.map(leftOf).every((left, index, all) => index === 0 || all[index - 1] < left);
    },
    pieces,
  );

/** Saves a picture of the page, if ADAB_SCREENSHOTS names a folder. */
export async function screenshot(page, name) {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  if (process.env.ADAB_SCREENSHOTS) await page.screenshot({ path: join(process.env.ADAB_SCREENSHOTS, `${name}.png`), fullPage: true });
}
