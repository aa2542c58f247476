// Finding and making elements. What was typed only ever becomes text nodes.

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function field(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

/** @param {string} id */
export function part(id) {
  return field(id, HTMLElement);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children) made.append(child);
  return made;
}

const LETTER = String.raw`\u0590-\u08FF\uFB1D-\uFDFF\uFE70-\uFEFC`;
/** A right-to-left phrase, as `adab_i18n::runs` finds it. */
export const PHRASE = new RegExp(String.raw`([${LETTER}](?:[${LETTER}\d_ \u200C-]*[${LETTER}])?)`);

/**
 * A path or a rule, with each right-to-left phrase isolated so that slashes, digits and `$` stay in their places.
 * @param {string} text
 */
export function ordered(text) {
  const runs = document.createDocumentFragment();
  text.split(PHRASE).forEach((run, index) => runs.append(index % 2 ? element("bdi", {}, run) : run));
  return runs;
}

/** @param {string} text */
export function code(text) {
  return element("code", {}, ordered(text));
}

/**
 * Text in which `backticks` mark code.
 * @param {string} text
 */
export function prose(text) {
  return text.split(/`([^`]*)`/).flatMap((piece, index) => (index % 2 ? [code(piece)] : unbroken(piece)));
}

/**
 * A name that broke at its hyphen would lie at opposite ends of two right-to-left lines.
 * @param {string} text
 */
function unbroken(text) {
  return text.split(/(\b\w{1,12}(?:-\w{1,14}){1,2}\b)/).map((piece, index) => (index % 2 ? element("span", { className: "name" }, piece) : piece));
}
