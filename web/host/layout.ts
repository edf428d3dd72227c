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
