// Arrow keys within the diagram and the listing, and menus that close as people expect.

function neighbour(items: HTMLElement[], from: HTMLElement, key: string): HTMLElement | undefined {
  const index = items.indexOf(from);
  if (key === "Home") return items[0];
  if (key === "End") return items.at(-1);
  if (key === "ArrowLeft") return items[index - 1];
  if (key === "ArrowRight") return items[index + 1];
  if (key !== "ArrowUp" && key !== "ArrowDown") return undefined;
  const here = from.getBoundingClientRect();
  const ahead = key === "ArrowDown" ? items.slice(index + 1) : items.slice(0, index).reverse();
  return ahead.find((item) => {
    const box = item.getBoundingClientRect();
    return Math.abs(box.top - here.top) > 2 && box.left < here.right - 2 && box.right > here.left + 2;
  });
}

/** A `data-roving` element is one tab stop; the arrow keys move among its buttons. */
function rove(event: KeyboardEvent): void {
  const from = event.target;
  const group = from instanceof HTMLElement ? from.closest<HTMLElement>("[data-roving]") : null;
  if (!group || !(from instanceof HTMLElement)) return;
  const items = [...group.querySelectorAll<HTMLElement>("button[tabindex='-1']")];
  const next = from === group && event.key.startsWith("Arrow") ? items[0] : neighbour(items, from, event.key);
  if (next && (from === group || items.includes(from))) {
    event.preventDefault();
    next.focus();
  }
}

const openMenus = (): HTMLDetailsElement[] => [...document.querySelectorAll<HTMLDetailsElement>("details.menu[open]")];

function close(menu: HTMLDetailsElement): void {
  if (menu.contains(document.activeElement)) menu.querySelector("summary")?.focus();
  menu.open = false;
}

export function installKeyboard(): void {
  document.addEventListener("keydown", (event) => (event.key === "Escape" ? openMenus().forEach(close) : rove(event)));
  document.addEventListener("click", (event) => {
    const path = event.composedPath();
    const isChoice = path.some((node) => node instanceof Element && node.matches("button.choice"));
    openMenus().filter((menu) => isChoice || !path.includes(menu)).forEach(close);
  });
}
