// Line numbers and highlights behind a plain text area. Only the lines in view are drawn.

import { PHRASE, code, element, ordered } from "./dom.js";

export class Editor {
  /** @type {Map<number, string[]>} */
  #classes = new Map();
  #active = 0;
  #area;
  #marks;
  #atRest;
  #inOrder;

  /**
   * @param {HTMLTextAreaElement} area
   * @param {HTMLElement} marks
   * @param {HTMLElement} atRest Where the lines in view are drawn in order, to be shown while the area is not being edited.
   * @param {HTMLElement} inOrder Where the cursor's line is drawn again, if it has right-to-left words.
   */
  constructor(area, marks, atRest, inOrder) {
    this.#area = area;
    this.#marks = marks;
    this.#atRest = atRest;
    this.#inOrder = inOrder;
    for (const event of ["input", "keyup", "pointerup", "focus"]) area.addEventListener(event, () => this.#drawInOrder());
    for (const event of ["scroll", "blur"]) area.addEventListener(event, () => this.#draw());
    area.addEventListener("input", () => (this.#active = 0));
    new ResizeObserver(() => this.#draw()).observe(area);
  }

  get #lineHeight() {
    return parseFloat(getComputedStyle(this.#area).lineHeight);
  }

  /** @param {[line: number, className: string][]} marks */
  mark(marks) {
    this.#classes = new Map();
    for (const [line, name] of marks) this.#classes.set(line, [...(this.#classes.get(line) ?? []), name]);
    this.#drawInOrder();
    this.#draw();
  }

  /**
   * Highlights a line and scrolls to it, leaving the focus where it is.
   * @param {number} line
   */
  reveal(line) {
    this.#active = line;
    const top = (line - 1) * this.#lineHeight;
    const { scrollTop, clientHeight } = this.#area;
    if (top < scrollTop || top + this.#lineHeight > scrollTop + clientHeight) this.#area.scrollTop = top - clientHeight / 2;
    this.#area.scrollLeft = 0;
    this.#draw();
  }

  /**
   * Puts the cursor at the start of a line.
   * @param {number} line
   */
  edit(line) {
    const start = this.#area.value.split("\n", line - 1).reduce((length, text) => length + text.length + 1, 0);
    this.#area.setSelectionRange(start, start);
    this.#area.focus();
    this.reveal(line);
  }

  /** A browser reorders the parts of such a line in a text area, and nothing can stop it there. */
  #drawInOrder() {
    const { value, selectionStart: cursor } = this.#area;
    const start = cursor ? value.lastIndexOf("\n", cursor - 1) + 1 : 0;
    const [line = ""] = value.slice(start).split("\n", 1);
    this.#inOrder.classList.toggle("idle", !PHRASE.test(line));
    this.#inOrder.querySelector("code")?.replaceWith(code(line));
  }

  #draw() {
    const height = this.#lineHeight;
    const { scrollTop, clientHeight } = this.#area;
    const first = Math.floor(scrollTop / height) + 1;
    const rows = Array.from({ length: Math.ceil(clientHeight / height) + 1 }, (_, index) => {
      const line = first + index;
      const row = document.createElement("div");
      row.classList.add(...(this.#classes.get(line) ?? []));
      row.classList.toggle("active", line === this.#active);
      row.appendChild(document.createElement("span")).textContent = String(line);
      return row;
    });
    this.#marks.style.marginTop = `${-(scrollTop % height)}px`;
    this.#marks.replaceChildren(...rows);

    const lines = this.#area.value.split("\n", first - 1 + rows.length).slice(first - 1);
    const isReordered = lines.some((line) => PHRASE.test(line));
    this.#atRest.style.translate = `${-this.#area.scrollLeft}px ${-(scrollTop % height)}px`;
    this.#atRest.style.clipPath = `inset(0 0 0 ${this.#area.scrollLeft}px)`;
    this.#atRest.replaceChildren(...(isReordered ? lines.map((line) => element("div", {}, ordered(line))) : []));
  }
}
