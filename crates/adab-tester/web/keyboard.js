// Makes a list of buttons one stop for the Tab key, with the arrow keys moving inside it.

/** @type {Record<string, number>} */
const STEPS = { ArrowDown: 1, ArrowUp: -1, ArrowRight: 1, ArrowLeft: -1 };

/**
 * Call it again when the buttons have been replaced.
 * @param {HTMLElement} list
 */
export function oneTabStop(list) {
  const buttons = [...list.querySelectorAll("button")];
  buttons.forEach((button, index) => (button.tabIndex = index ? -1 : 0));
  list.onkeydown = (event) => {
    const from = buttons.findIndex((button) => button === event.target);
    const isMirrored = document.dir === "rtl" && /Left|Right/.test(event.key);
    const step = (STEPS[event.key] ?? 0) * (isMirrored ? -1 : 1);
    const [current, next] = [buttons[from], buttons[from + step]];
    if (!step || !current || !next) return;
    event.preventDefault();
    buttons.forEach((button) => (button.tabIndex = button === next ? 0 : -1));
    next.focus();
  };
}
