// Downloads that are given up when they stop making headway.

/** A slow connection is waited for. One that sends nothing for this long is not. */
const SILENCE_MS = 20_000;

/** The response with all of its body. `onBytes` is told how many have come so far. */
export async function fetchWhole(url: string, options: RequestInit = {}, onBytes?: (count: number) => void): Promise<Response> {
  const controller = new AbortController();
  const giveUp = () => controller.abort(new Error("the server stopped answering"));
  let timer = setTimeout(giveUp, SILENCE_MS);
  try {
    const response = await fetch(url, { ...options, signal: controller.signal });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const reader = response.clone().body?.getReader();
    let count = 0;
    for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) {
      clearTimeout(timer);
      timer = setTimeout(giveUp, SILENCE_MS);
      count += chunk.value.length;
      onBytes?.(count);
    }
    return response;
  } finally {
    clearTimeout(timer);
  }
}
