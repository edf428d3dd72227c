// What needs the page's measurements: the splitters between the columns, and the ruler's row.

const NARROWEST_COLUMN_PX = 200;
const KEY_STEP_PX = 32;

/** Moves width from the column after a splitter to the one before it. Widths are shares, so they follow the window. */
function moveSplitter(splitter: HTMLElement, pixels: number): void {
  const before = splitter.previousElementSibling;
  const after = splitter.nextElementSibling;
  const row = splitter.parentElement;
  if (!row || !(before instanceof HTMLElement) || !(after instanceof HTMLElement)) return;

  const step = Math.min(Math.max(pixels, NARROWEST_COLUMN_PX - before.offsetWidth), after.offsetWidth - NARROWEST_COLUMN_PX);
  const widths = new Map([...row.querySelectorAll<HTMLElement>(":scope > .column")].map((column) => [column, column.offsetWidth]));
  widths.set(before, before.offsetWidth + step);
  widths.set(after, after.offsetWidth - step);
  for (const [column, width] of widths) column.style.flexGrow = String(width);
  splitter.ariaValueNow = String(Math.round((100 * splitter.offsetLeft) / row.offsetWidth));
}

function splitterOf(event: Event): HTMLElement | undefined {
  return event.target instanceof HTMLElement && event.target.matches(".splitter") ? event.target : undefined;
}

export function installSplitters(): void {
  document.addEventListener("pointerdown", (event) => {
    const splitter = splitterOf(event);
    if (!splitter) return;
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
  });
  document.addEventListener("pointermove", (event) => {
    const splitter = splitterOf(event);
    if (splitter?.hasPointerCapture(event.pointerId)) moveSplitter(splitter, event.clientX - splitter.getBoundingClientRect().left);
  });
  document.addEventListener("keydown", (event) => {
    const splitter = splitterOf(event);
    if (splitter && event.key === "ArrowLeft") moveSplitter(splitter, -KEY_STEP_PX);
    if (splitter && event.key === "ArrowRight") moveSplitter(splitter, KEY_STEP_PX);
  });
}

/** The ruler stays in sight while rows scroll under it. This gives the offset of the row that it now measures. */
export function offsetUnderRuler(tick: Element): number | undefined {
  const ruler = tick.closest(".ruler");
  if (!ruler) return undefined;
  const edge = ruler.getBoundingClientRect().bottom;
  for (let row = ruler.nextElementSibling; row instanceof HTMLElement && row.matches(".row"); row = row.nextElementSibling) {
    const box = row.getBoundingClientRect();
    if (box.top + box.height / 2 > edge) return Number(row.dataset.offset);
  }
  return undefined;
}

/** Scrolls each column that has something lit out of sight, but for the one that is being pointed at. */
export function revealLit(): void {
  requestAnimationFrame(() => {
    for (const pane of document.querySelectorAll<HTMLElement>(".scroll:not(:hover)")) {
      const frame = pane.getBoundingClientRect();
      const boxes = [...pane.querySelectorAll(".cell.lit, .line.lit")].map((lit) => lit.getBoundingClientRect());
      // A listing declares a parameter before it loads it, and the load is what is looked for.
      const wanted = pane.querySelector(".line.lit:has(.opcode)")?.getBoundingClientRect();
      const [first] = wanted ? [wanted] : boxes;
      const isInSight = (box: DOMRect) => box.top >= frame.top && box.bottom <= frame.bottom;
      if (!first || (wanted ? isInSight(wanted) : boxes.some(isInSight)) || pane.querySelector(":focus-visible")) continue;
      pane.scrollTop += first.top - frame.top - frame.height / 3;
    }
  });
}
