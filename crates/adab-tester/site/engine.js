// Asks the engine compiled to WebAssembly. In the static site this replaces web/engine.js.

import load, { answer } from "./adab_engine.js";

/** @type {"local" | "inBrowser"} */
export const where = "inBrowser";

const loaded = load();

/**
 * @param {string} question JSON
 * @returns {Promise<string>} JSON
 */
export async function ask(question) {
  await loaded;
  return answer(new TextEncoder().encode(question));
}
