// Ways out of the page: the clipboard, downloads, and the last word after a panic.

const PNG_SCALE = 2;
const REVOKE_AFTER_MS = 60_000;

export async function copy(text: string): Promise<void> {
  await navigator.clipboard.writeText(text);
}

export function download(name: string, content: string | Blob): void {
  const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(new Blob([content])) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), REVOKE_AFTER_MS);
}

export async function downloadPng(name: string, svg: string): Promise<void> {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = new OffscreenCanvas(image.width * PNG_SCALE, image.height * PNG_SCALE);
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  download(name, await canvas.convertToBlob());
}

/** The wasm cannot draw any more, but the editor is JavaScript and keeps the text. */
export function crashed(message: string): void {
  const notice = Object.assign(document.createElement("p"), { className: "notice crash", role: "alert" });
  notice.textContent = `argscope has hit a bug and stopped. Your text is still in the editor; copy it, or reload. (${message})`;
  document.getElementById("predrawn")?.remove();
  document.body.prepend(notice);
}
