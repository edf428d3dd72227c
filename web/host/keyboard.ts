// Arrow keys within the diagram, the listing and the menus, and menus that close as people expect.

/** Boxes that overlap by less than this only touch. */
const SLACK_PX = 2;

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
    const isOnAnotherLine = Math.abs(box.top - here.top) > SLACK_PX;
    return isOnAnotherLine && box.left < here.right - SLACK_PX && box.right > here.left + SLACK_PX;
  });
}

/** A `data-roving` element is one tab stop; the arrow keys move among its buttons. */
function nextInGroup(group: HTMLElement, from: HTMLElement, key: string): HTMLElement | undefined {
  const items = [...group.querySelectorAll<HTMLElement>("button[tabindex='-1']")];
  if (from === group) return key.startsWith("Arrow") ? items[0] : undefined;
  return items.includes(from) ? neighbour(items, from, key) : undefined;
}

/** Up and down go through a menu's search box and entries. Other fields keep those keys. */
function nextInMenu(menu: HTMLDetailsElement, from: HTMLElement, key: string): HTMLElement | undefined {
  const items = [...menu.querySelectorAll<HTMLElement>("summary, input[type=search], button.choice")];
  const index = items.indexOf(from);
  if (index < 0) return undefined;
  if (key === "ArrowUp") return items[index - 1];
  if (key !== "ArrowDown") return undefined;
  menu.open = true;
  return items[index + 1];
}

function moveFocus(event: KeyboardEvent): void {
  const from = event.target;
  if (!(from instanceof HTMLElement)) return;
  const menu = from.closest<HTMLDetailsElement>("details.menu");
  const group = from.closest<HTMLElement>("[data-roving]");
  const next = menu ? nextInMenu(menu, from, event.key) : group && nextInGroup(group, from, event.key);
  if (!next) return;
  event.preventDefault();
  next.focus();
}

const openMenus = (): HTMLDetailsElement[] => [...document.querySelectorAll<HTMLDetailsElement>("details.menu[open]")];

function close(menu: HTMLDetailsElement): void {
  if (menu.contains(document.activeElement)) menu.querySelector("summary")?.focus();
  menu.open = false;
}

function closeMenusAfter(click: MouseEvent): void {
  const path = click.composedPath();
  const isChoice = path.some((node) => node instanceof Element && node.matches("button.choice"));
  for (const menu of openMenus()) {
    if (isChoice || !path.includes(menu)) close(menu);
  }
}

export function installKeyboard(): void {
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") openMenus().forEach(close);
    else moveFocus(event);
  });
  document.addEventListener("click", closeMenusAfter);
  // `toggle` does not bubble, so it is caught on its way down.
  const focusSearch = ({ target }: Event): void => {
    if (target instanceof HTMLDetailsElement && target.open) target.querySelector<HTMLElement>("input[type=search]")?.focus();
  };
  document.addEventListener("toggle", focusSearch, { capture: true });
}
