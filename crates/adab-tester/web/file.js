// Reading and writing the owner's file. A text area turns every line ending into LF, so the file's own is kept apart.

/** @import { Draft } from "./types.js" */

/** Crawlers stop at 500 KiB. More is read, to show what they miss. */
const MOST_BYTES = 2 << 20;

/**
 * The first line ending of a text, if it has one.
 * @param {string} text
 */
export function endingOf(text) {
  return /\r\n|\r|\n/.exec(text)?.[0];
}

/** @param {Draft} draft */
export function contentOf({ text, ending }) {
  return text.replaceAll("\n", ending);
}

/**
 * A file's text, and the word for what the owner should know about it.
 * @param {File} file
 * @returns {Promise<{ draft?: Draft, notice: "opened" | "openedUtf16" | "openedBroken" | "notOpened" }>}
 */
export async function read(file) {
  if (file.size > MOST_BYTES) return { notice: "notOpened" };
  const bytes = new Uint8Array(await file.arrayBuffer());
  const utf16 = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  // A UTF-8 byte order mark stays in the text, where the findings point it out.
  const text = new TextDecoder(utf16 ?? "utf-8", { ignoreBOM: !utf16 }).decode(bytes);
  const draft = { text, ending: endingOf(text) ?? "\n" };
  if (utf16) return { draft, notice: "openedUtf16" };
  return { draft, notice: text.includes("\uFFFD") ? "openedBroken" : "opened" };
}

/** @param {Draft} draft */
export function download(draft) {
  const href = URL.createObjectURL(new Blob([contentOf(draft)], { type: "text/plain" }));
  Object.assign(document.createElement("a"), { href, download: "robots.txt" }).click();
  URL.revokeObjectURL(href);
}
