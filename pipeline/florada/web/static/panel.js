// A part of a view that loads by itself, so that its failure or delay spares the rest.

import { element, fill, notice } from "florada/dom";

export function panel(...placeholder) {
  const holder = element("div", { className: "panel" }, placeholder);
  let loading = new AbortController();

  /** Show what `load(signal)` gives, unless a later call has overtaken it. */
  async function show(load) {
    loading.abort();
    loading = new AbortController();
    const { signal } = loading;
    holder.ariaBusy = true;
    const content = await load(signal).catch((error) => notice(error.message));
    if (signal.aborted) return;
    fill(holder, content);
    holder.ariaBusy = false;
  }
  return { element: holder, show };
}
