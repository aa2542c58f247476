// Sends what is typed to the engine, and shows its answer.

import { Editor } from "./editor.js";
import { ask, where } from "./engine.js";
import { cellsOf, diffRuns, finding, matrixRow, tabs } from "./results.js";
import { wordsFor } from "./words.js";

/** @import { Answer, Question } from "./types.js" */

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
function field(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

const part = (/** @type {string} */ id) => field(id, HTMLElement);
const robots = field("robots", HTMLTextAreaElement);
const editor = new Editor(robots, part("marks"));
const choices = [...document.querySelectorAll("select")];

let words = wordsFor(new URLSearchParams(location.search).get("lang") ?? navigator.language);
let selected = 0;
/** @type {Answer | undefined} */
let latest;
let asking = false;
let outdated = false;

/** @returns {Question} */
function question() {
  const chosen = (/** @type {string} */ value) => choices.filter((it) => it.value === value).map((it) => it.name);
  return {
    robots: robots.value,
    urls: field("urls", HTMLTextAreaElement).value,
    selected,
    today: new Date().toISOString().slice(0, 10),
    agent: field("agent", HTMLInputElement).value,
    allow: chosen("allow"),
    block: chosen("block"),
    signal: field("signal", HTMLInputElement).checked,
    unsafe_fixes: field("unsafe", HTMLInputElement).checked,
  };
}

/** One question is out at a time, so answers cannot overtake each other and fast typing builds no queue. */
async function refresh() {
  outdated = true;
  if (asking) return;
  asking = true;
  part("results").ariaBusy = "true";
  try {
    while (outdated) {
      outdated = false;
      const start = performance.now();
      latest = JSON.parse(await ask(JSON.stringify(question())));
      performance.clearMeasures("answer");
      performance.measure("answer", { start });
      show();
    }
    part("failure").hidden = true;
  } catch (error) {
    console.error(error);
    latest = undefined;
    part("failure").hidden = false;
  } finally {
    asking = false;
    part("results").ariaBusy = "false";
  }
}

function show() {
  if (!latest) return;
  const { rows, findings, finding_count: count, fix } = latest;
  const tabsHadFocus = part("tabs").contains(document.activeElement);
  part("tabs").replaceChildren(...tabs(latest, words));
  if (tabsHadFocus) part("tabs").querySelectorAll("input")[latest.selected]?.focus();
  part("matrix").replaceChildren(...rows.map((row) => matrixRow(row, words)));

  part("findings").replaceChildren(...findings.map((found) => finding(found, words)));
  const left = count > findings.length ? `; ${words.notShown} ${count - findings.length}` : "";
  part("count").textContent = `(${count || words.noFindings}${left})`;

  const withheld = fix.state !== "refused" && fix.withheld ? `${words.withheld} ${fix.withheld}. ` : "";
  part("fix-state").textContent = withheld + words[fix.state === "refused" ? fix.reason : fix.state];
  part("proposal").hidden = fix.state !== "changed";
  part("diff").replaceChildren(...(fix.state === "changed" ? diffRuns(fix.diff) : []));

  /** @type {[number, string][]} */
  const marks = [];
  for (const { answer, by } of rows.flatMap(cellsOf)) if (by) marks.push([by.line, answer === "yes" ? "allows" : "refuses"]);
  for (const { line, severity } of findings) if (line) marks.push([line, severity]);
  editor.mark(marks);
}

function translate() {
  Object.assign(document.documentElement, { lang: words.language, dir: words.direction });
  document.title = words.title;
  for (const node of document.querySelectorAll("[data-word]")) {
    node.textContent = words[/** @type {keyof typeof words} */ (node.getAttribute("data-word"))];
  }
  for (const choice of choices) {
    const values = /** @type {const} */ (["leave", "allow", "block"]);
    choice.replaceChildren(...values.map((it) => new Option(words[it], it, false, it === choice.value)));
  }
  part("privacy").textContent = words[where];
  part("failure").textContent = words.failed;
  Object.assign(part("language"), { textContent: words.otherLanguage, lang: words.language === "ar" ? "en" : "ar" });
  show();
}

/**
 * A listener for the buttons that lead to a line.
 * @param {(line: number) => void} act
 * @returns {(event: Event) => void}
 */
function onLine(act) {
  return ({ target }) => {
    const line = target instanceof Element && target.closest("[data-line]")?.getAttribute("data-line");
    if (line) act(Number(line));
  };
}

document.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement && target.name === "url") selected = Number(target.value);
  void refresh();
});
part("results").addEventListener("focusin", onLine((line) => editor.reveal(line)));
part("results").addEventListener("click", onLine((line) => editor.edit(line)));
part("language").addEventListener("click", () => {
  words = wordsFor(part("language").lang);
  history.replaceState(null, "", `?lang=${words.language}`);
  translate();
});
part("apply").addEventListener("click", () => {
  // An answer to older text would undo what was typed since.
  if (asking || latest?.fix.state !== "changed") return;
  robots.value = latest.fix.text;
  part("download").focus();
  void refresh();
});
part("download").addEventListener("click", () => {
  const href = URL.createObjectURL(new Blob([robots.value], { type: "text/plain" }));
  Object.assign(document.createElement("a"), { href, download: "robots.txt" }).click();
  URL.revokeObjectURL(href);
});

translate();
void refresh();
