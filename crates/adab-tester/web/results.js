// From an answer to elements. What was typed only ever becomes text nodes.

import { CHECKS_IN_ARABIC } from "./checks-ar.js";

/** @import { Answer, Cell, Finding, Row } from "./types.js" */
/** @import { Words } from "./words.js" */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Text in which `backticks` mark code.
 * @param {string} text
 */
function prose(text) {
  return text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
}

/**
 * A button that leads to a line of the file.
 * @param {number} line
 * @param {string} title
 * @param {(Node | string)[]} children
 */
function jump(line, title, ...children) {
  const button = element("button", { type: "button", className: "jump", title }, ...children);
  button.dataset.line = String(line);
  return button;
}

/** @param {Row} row */
export function cellsOf(row) {
  return [row.crawl, row.search, row.ai_answers, row.training];
}

/**
 * @param {Answer} answer
 * @param {Words} words
 */
export function tabs(answer, words) {
  const labels = answer.urls.map((url, index) => {
    const radio = element("input", { type: "radio", name: "url", value: String(index), checked: index === answer.selected });
    return element("label", { dir: "ltr", title: url }, radio, url);
  });
  const left = answer.url_count - answer.urls.length;
  return left ? [...labels, element("span", { className: "muted" }, `${words.notShown} ${left}`)] : labels;
}

/**
 * @param {Row} row
 * @param {Words} words
 */
export function matrixRow(row, words) {
  const cell = (/** @type {Cell} */ { answer, by }) => {
    const content = by ? jump(by.line, by.rule, `${words[answer]} `, element("small", {}, `${words.line} ${by.line}`)) : words[answer];
    return element("td", { className: answer }, content);
  };
  const name = element("th", { scope: "row", title: row.operator ?? "" }, element("bdi", {}, row.token));
  return element("tr", {}, name, ...cellsOf(row).map(cell));
}

/**
 * In Arabic, the check is explained in Arabic, above the particulars in English.
 * @param {Finding} found
 * @param {Words} words
 */
export function finding(found, words) {
  const place = found.line ? [jump(found.line, "", `${words.line} ${found.line}`)] : [];
  const id = element("code", { className: "muted" }, found.id);
  const heading = element("p", {}, element("strong", {}, words[found.severity]), " ", ...place, " ", id);
  const arabic = words.language === "ar" ? CHECKS_IN_ARABIC[found.id] : undefined;
  const [what, help] = arabic ?? [found.message, `${words.help} ${found.help}`];
  const particulars = arabic ? [element("p", { className: "muted", lang: "en", dir: "ltr" }, ...prose(found.message))] : [];
  const body = [element("p", {}, ...prose(what)), element("p", { className: "muted" }, ...prose(help)), ...particulars];
  return element("li", { className: found.severity }, heading, ...body);
}

/**
 * One element for each run of added, removed or unchanged lines.
 * @param {string} diff
 */
export function diffRuns(diff) {
  const hunks = diff.slice(diff.indexOf("\n@@") + 1);
  const runs = hunks.match(/(?:\+[^\n]*\n)+|(?:-[^\n]*\n)+|(?:[^+-][^\n]*\n)+/g) ?? [];
  return runs.map((run) => element("span", { className: { "+": "added", "-": "removed" }[run.charAt(0)] ?? "" }, run));
}
