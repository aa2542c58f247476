// Asks `adab tester`, on this machine.

/** @type {"local" | "inBrowser"} */
export const where = "local";

/**
 * @param {string} question JSON
 * @returns {Promise<string>} JSON
 */
export async function ask(question) {
  const response = await fetch("answer", { method: "POST", body: question });
  if (!response.ok) throw new Error(await response.text());
  return response.text();
}
