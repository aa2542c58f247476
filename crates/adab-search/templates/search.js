// @ts-check
// Suggests titles and headings as one types. The page works without this script.

const box = /** @type {HTMLInputElement} */ (document.querySelector("[name=q]"));
let request = new AbortController();

box.addEventListener("input", async () => {
  request.abort();
  request = new AbortController();
  try {
    const answer = await fetch(`/api/suggest?${new URLSearchParams({ q: box.value })}`, { signal: request.signal });
    /** @type {{suggestions?: string[]}} */
    const { suggestions = [] } = await answer.json();
    // A browser shows only the options whose label holds what was typed, which a folded match need not.
    const label = (/** @type {string} */ text) => (text.toLowerCase().includes(box.value.toLowerCase()) ? "" : box.value);
    box.list?.replaceChildren(...suggestions.map((text) => new Option(label(text), text)));
  } catch {
    // A later keystroke replaced this request, or the server is away. Searching will say so.
  }
});

// A page that Back restores from memory would keep the query that was typed after it.
addEventListener("pageshow", (event) => event.persisted && box.form?.reset());
