// Times the page's answers on a file: node timing.js URL ROBOTS_TXT

import { readFileSync } from "node:fs";
import { launch, paste, settled } from "./browser.js";

const [url, path] = process.argv.slice(2);
const robots = readFileSync(path, "utf8");
const browser = await launch();
try {
  const page = await browser.newPage();
  await page.goto(url);
  await paste(page, "#robots", robots);
  for (const choice of ["leave", "block"]) {
    const times = [];
    for (let run = 0; run < 15; run++) {
      await page.select("select[name=training]", choice);
      await settled(page);
      times.push(await page.evaluate(() => performance.getEntriesByName("answer")[0].duration));
    }
    times.sort((a, b) => a - b);
    console.log(`${robots.length} characters, training: ${choice}: median ${times[7].toFixed(1)} ms, best ${times[0].toFixed(1)} ms`);
  }
} finally {
  await browser.close();
}
