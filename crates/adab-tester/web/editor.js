// Line numbers and highlights behind a plain text area. Only the lines in view are drawn.

export class Editor {
  /** @type {Map<number, string[]>} */
  #classes = new Map();
  #active = 0;
  #area;
  #marks;

  /**
   * @param {HTMLTextAreaElement} area
   * @param {HTMLElement} marks
   */
  constructor(area, marks) {
    this.#area = area;
    this.#marks = marks;
    area.addEventListener("scroll", () => this.#draw());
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
    this.#draw();
  }

  /**
   * Puts the cursor at the end of a line.
   * @param {number} line
   */
  edit(line) {
    const end = this.#area.value.split("\n", line).join("\n").length;
    this.#area.setSelectionRange(end, end);
    this.#area.focus();
    this.reveal(line);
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
  }
}
