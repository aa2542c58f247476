// Sends what is typed to the engine, and shows its answer.

import { code, element, field, ordered, part, prose } from "./dom.js";
import { Editor } from "./editor.js";
import { ask, where } from "./engine.js";
import { contentOf, download, endingOf, read } from "./file.js";
import { oneTabStop } from "./keyboard.js";
import { cellsOf, citations, diffRuns, finding, matrixRow, tabs, wish } from "./results.js";
import { load, save } from "./storage.js";
import { wordsFor } from "./words.js";

/** @import { Answer, Draft, Inputs, Question } from "./types.js" */
/** @import { Words } from "./words.js" */

const robots = field("robots", HTMLTextAreaElement);
const urls = field("urls", HTMLTextAreaElement);
const agent = field("agent", HTMLInputElement);
const signal = field("signal", HTMLInputElement);
const unsafe = field("unsafe", HTMLInputElement);
const picker = field("picker", HTMLInputElement);
const choices = [...document.querySelectorAll("select")];
const editor = new Editor(robots, part("marks"), part("at-rest"), part("in-order"));

const saved = load();
let words = wordsFor(new URLSearchParams(location.search).get("lang") ?? saved?.language ?? navigator.language);
let selected = 0;
let ending = "\n";
/** What Undo goes back to, the latest last. @type {Inputs[]} */
const earlier = saved?.earlier ?? [];
/** @type {Answer | undefined} */
let latest;
let asking = false;
let outdated = false;

/** @returns {Draft} */
function draft() {
  return { text: robots.value, ending };
}

/** @returns {Inputs} */
function inputs() {
  const chosen = (/** @type {string} */ value) => choices.filter((it) => it.value === value).map((it) => it.name);
  const wishes = { allow: chosen("allow"), block: chosen("block"), signal: signal.checked, unsafe_fixes: unsafe.checked };
  return { draft: draft(), urls: urls.value, selected, agent: agent.value, ...wishes };
}

/** @param {Inputs} from */
function restore(from) {
  robots.value = from.draft.text;
  ending = from.draft.ending;
  urls.value = from.urls;
  selected = from.selected;
  agent.value = from.agent;
  signal.checked = from.signal;
  unsafe.checked = from.unsafe_fixes;
  for (const choice of choices) {
    choice.value = /** @type {const} */ (["allow", "block"]).find((it) => from[it].includes(choice.name)) ?? "leave";
  }
}

/**
 * Replaces some of the inputs, in a way that Undo can take back.
 * @param {Partial<Inputs>} changed
 */
function replace(changed) {
  earlier.push(inputs());
  restore({ ...inputs(), ...changed });
  void refresh();
}

/** @returns {Question} */
function question() {
  const { draft: file, ...rest } = inputs();
  // CRLF counts towards the size limit. Lines that end in CR alone would make one line of the diff.
  const text = ending === "\r\n" ? contentOf(file) : file.text;
  return { ...rest, robots: text, language: words.language, today: new Date().toISOString().slice(0, 10) };
}

/** @param {keyof Words} word */
function announce(word) {
  part("notice").textContent = words[word];
}

/** One question is out at a time, so answers cannot overtake each other and fast typing builds no queue. */
async function refresh() {
  if (!save({ ...inputs(), language: words.language, earlier: earlier.slice(-1) })) announce("notKept");
  for (const id of ["undo", "undo-fix"]) field(id, HTMLButtonElement).disabled = !earlier.length;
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
      if (latest) show(latest);
    }
  } catch (error) {
    console.error(error);
    latest = undefined;
  } finally {
    asking = false;
    part("failure").hidden = Boolean(latest);
    part("results").classList.toggle("stale", !latest);
    part("results").ariaBusy = "false";
  }
}

/** @param {Answer} answer */
function show(answer) {
  const { rows, findings, finding_count: count } = answer;
  const tabsHadFocus = part("tabs").contains(document.activeElement);
  part("tabs").replaceChildren(...tabs(answer, words));
  if (tabsHadFocus) part("tabs").querySelectorAll("input")[answer.selected]?.focus();
  part("tested").replaceChildren(`${words.tested} `, code(answer.path));
  part("matrix").replaceChildren(...rows.map((row) => matrixRow(row, words)));
  part("cited").replaceChildren(...citations(rows, words));

  part("findings").replaceChildren(...findings.map((found) => finding(found, words)));
  const left = count > findings.length ? `; ${words.notShown} ${count - findings.length}` : "";
  part("count").textContent = `(${count || words.noFindings}${left})`;
  [part("matrix"), part("findings")].forEach(oneTabStop);
  showFix(answer);

  /** @type {[number, string][]} */
  const marks = [];
  for (const { answer, by } of rows.flatMap(cellsOf)) if (by) marks.push([by.line, answer === "yes" ? "allows" : "refuses"]);
  for (const { line, severity } of findings) if (line) marks.push([line, severity]);
  editor.mark(marks);
}

/** @param {Answer} answer */
function showFix({ fix }) {
  const isPending = fix.state === "changed";
  const withheld = fix.withheld ? [`${words.withheld} ${fix.withheld}.`] : [];
  const lines = [...fix.summary, ...withheld, ...(isPending ? [words.changed] : [])];
  part("fix-state").replaceChildren(...lines.map((line) => element("p", {}, ...prose(line))));
  part("proposal").hidden = !isPending;
  part("diff").replaceChildren(...(isPending ? diffRuns(fix.diff) : []));
  part("wishes").replaceChildren(...fix.wishes.map(wish));
  part("download").textContent = isPending ? words.downloadUnfixed : words.download;
  part("copy").textContent = isPending ? words.copyUnfixed : words.copy;
}

function translate() {
  Object.assign(document.documentElement, { lang: words.language, dir: words.direction });
  document.title = words.title;
  for (const node of document.querySelectorAll("[data-word]")) {
    node.replaceChildren(...prose(words[/** @type {keyof Words} */ (node.getAttribute("data-word"))]));
  }
  for (const choice of choices) {
    const values = /** @type {const} */ (["leave", "allow", "block"]);
    choice.replaceChildren(...values.map((it) => new Option(words[it], it, false, it === choice.value)));
  }
  part("privacy").textContent = words[where];
  part("notice").textContent = "";
  Object.assign(part("language"), { textContent: words.otherLanguage, lang: words.language === "ar" ? "en" : "ar" });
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

function undo() {
  const previous = earlier.pop();
  if (previous) restore(previous);
  announce("undone");
  void refresh();
}

/** What each button does, by its id. @type {Record<string, () => void>} */
const ACTIONS = {
  language() {
    words = wordsFor(part("language").lang);
    history.replaceState(null, "", `?lang=${words.language}`);
    translate();
    void refresh();
  },
  apply() {
    // An answer to older text would undo what was typed since.
    if (asking || latest?.fix.state !== "changed") return;
    replace({ draft: { text: latest.fix.text, ending } });
    announce("applied");
    part("download").focus();
  },
  undo,
  "undo-fix": undo,
  open: () => picker.click(),
  clear() {
    replace({ draft: { text: "", ending: "\n" }, urls: "", selected: 0, agent: "", allow: [], block: [], signal: false, unsafe_fixes: false });
    // What was cleared can be brought back, but is no longer stored.
    save({ ...inputs(), language: words.language, earlier: [] });
    announce("cleared");
  },
  async copy() {
    try {
      await navigator.clipboard.writeText(contentOf(draft()));
      announce("copied");
    } catch {
      robots.focus();
      robots.select();
      announce("notCopied");
    }
  },
  download: () => download(draft()),
  retry: () => void refresh(),
};

for (const [id, act] of Object.entries(ACTIONS)) part(id).addEventListener("click", act);
document.addEventListener("input", ({ target }) => {
  if (target === picker) return;
  if (target instanceof HTMLInputElement && target.name === "url") selected = Number(target.value);
  part("notice").textContent = "";
  void refresh();
});
picker.addEventListener("change", async () => {
  const file = picker.files?.[0];
  if (!file) return;
  const opened = await read(file);
  picker.value = "";
  if (opened.draft) replace({ draft: opened.draft });
  announce(opened.notice);
});
robots.addEventListener("paste", ({ clipboardData }) => {
  const replacesAll = robots.selectionEnd - robots.selectionStart === robots.value.length;
  if (replacesAll) ending = endingOf(clipboardData?.getData("text/plain") ?? "") ?? ending;
});
part("results").addEventListener("focusin", onLine((line) => editor.reveal(line)));
part("results").addEventListener("click", onLine((line) => editor.edit(line)));
// A text area prints only what is in view.
window.addEventListener("beforeprint", () => {
  part("printed").replaceChildren();
  for (const line of robots.value.trimEnd().split("\n")) part("printed").append(element("li", {}, ordered(line)));
});

translate();
if (saved) restore(saved);
void refresh();
