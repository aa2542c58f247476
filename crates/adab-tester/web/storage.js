// Keeps what was typed in this browser. Each tab has its own copy, and a new tab starts from the latest.

/** @import { Saved } from "./types.js" */

const KEY = "adab-tester";
const VERSION = 1;
const STORES = /** @type {const} */ (["sessionStorage", "localStorage"]);

/** @returns {Saved | undefined} */
export function load() {
  for (const store of STORES) {
    try {
      const saved = JSON.parse(window[store].getItem(KEY) ?? "{}");
      if (saved.version === VERSION) return saved;
    } catch {
      // Storage may be turned off. The page then starts from its example.
    }
  }
  return undefined;
}

/**
 * Returns whether it was kept.
 * @param {Saved} saved
 */
export function save(saved) {
  try {
    const json = JSON.stringify({ version: VERSION, ...saved });
    for (const store of STORES) window[store].setItem(KEY, json);
    return true;
  } catch {
    return false;
  }
}
