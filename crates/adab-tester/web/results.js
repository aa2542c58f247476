// From an answer to elements.

import { code, element, ordered, prose } from "./dom.js";

/** @import { Answer, Cell, Finding, Row, Wish } from "./types.js" */
/** @import { Words } from "./words.js" */

/**
 * A button that leads to a line of the file.
 * @param {number} line
 * @param {(Node | string)[]} children
 */
function jump(line, ...children) {
  const button = element("button", { type: "button", className: "jump" }, ...children);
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
    return element("label", { dir: "ltr" }, radio, ordered(url));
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
    const content = by ? jump(by.line, `${words[answer]} `, element("small", {}, `${words.line} ${by.line}`)) : words[answer];
    return element("td", { className: answer }, content);
  };
  const name = element("th", { scope: "row", title: row.operator ?? "" }, element("bdi", {}, row.token));
  const group = row.group && row.group_line ? jump(row.group_line, code(row.group)) : words.noGroup;
  return element("tr", {}, name, element("td", { className: "group" }, group), ...cellsOf(row).map(cell));
}

/**
 * The rules that the table cites, since a phone shows no tooltip and paper has no editor.
 * @param {Row[]} rows
 * @param {Words} words
 */
export function citations(rows, words) {
  const cited = new Map(rows.flatMap(cellsOf).flatMap(({ by }) => (by ? [[by.line, by.rule]] : [])));
  return [...cited].sort(([a], [b]) => a - b).map(([line, rule]) => element("li", {}, `${words.line} ${line}: `, code(rule)));
}

/**
 * @param {Finding} found
 * @param {Words} words
 */
export function finding(found, words) {
  const place = found.line ? [jump(found.line, `${words.line} ${found.line}`)] : [];
  const id = element("code", { className: "muted" }, found.id);
  const heading = element("p", {}, element("strong", {}, words[found.severity]), " ", ...place, " ", id);
  const help = element("p", { className: "muted" }, ...prose(`${words.help} ${found.help}`));
  return element("li", { className: found.severity }, heading, element("p", {}, ...prose(found.message)), help);
}

/** @param {Wish} shown */
export function wish(shown) {
  const points = shown.points.map(({ text, snippets }) => {
    const pasteable = snippets.map(({ place, code: lines }) =>
      element("figure", {}, element("figcaption", { className: "muted" }, ...prose(place)), element("pre", { dir: "ltr" }, lines)),
    );
    return element("li", {}, ...prose(text), ...pasteable);
  });
  return element("article", { className: shown.is_met ? "met" : "unmet" }, element("h3", {}, shown.heading), element("ul", {}, ...points));
}

/**
 * One element for each run of added, removed or unchanged lines.
 * @param {string} diff
 */
export function diffRuns(diff) {
  const hunks = diff.slice(diff.indexOf("\n@@") + 1).replaceAll("\r", "");
  const runs = hunks.match(/(?:\+[^\n]*\n)+|(?:-[^\n]*\n)+|(?:[^+-][^\n]*\n)+/g) ?? [];
  return runs.map((run) => element("span", { className: { "+": "added", "-": "removed" }[run.charAt(0)] ?? "" }, ordered(run)));
}
