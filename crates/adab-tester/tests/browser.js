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
