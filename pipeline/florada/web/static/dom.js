// Elements. Strings only ever become text nodes, so a name with HTML in it stays text.

/** An element with DOM properties and children. Empty children are left out. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  fill(made, ...children);
  return made;
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
}

export const button = (text, onclick, more = {}) => element("button", { onclick, ...more }, text);
export const link = (text, href, more = {}) => element("a", { href, ...more }, text);
export const hint = (...children) => element("p", { className: "hint" }, children);
export const notice = (...children) => element("p", { className: "notice" }, children);
export const row = (...children) => element("div", { className: "row" }, children);
export const code = (text) => element("code", {}, text);
export const key = (text) => element("kbd", {}, text);

export function card(title, ...children) {
  const [heading, ...beside] = [title].flat();
  return element("section", {}, row(element("h2", {}, heading), beside), children);
}

/** A labelled drop-down. `options` are values, or [value, text] pairs. */
export function choice(label, options, chosen, onchoose) {
  const items = options.map((option) => {
    const [value, text = value] = [option].flat();
    return new Option(text, value, false, String(value) === String(chosen));
  });
  const select = element(
    "select",
    { onchange: () => onchoose(select.value), ariaLabel: label },
    items,
  );
  return element("label", {}, label, select);
}

export function checkbox(label, checked, ontoggle) {
  const box = element("input", {
    type: "checkbox",
    checked,
    onchange: () => ontoggle(box.checked),
  });
  return element("label", {}, box, label);
}

/** `columns` maps each heading to a function from a record to its cell. */
export function table(columns, records) {
  const headings = Object.keys(columns).map((heading) => element("th", {}, heading));
  const cells = (record) => Object.values(columns).map((cell) => element("td", {}, cell(record)));
  const lines = records.map((record) => element("tr", {}, cells(record)));
  const parts = [element("thead", {}, element("tr", {}, headings)), element("tbody", {}, lines)];
  return element("div", { className: "scroll" }, element("table", {}, parts));
}

/** Terms and their values. Those without a value are left out. */
export function facts(values) {
  const known = Object.entries(values).filter(([, value]) => value);
  const pairs = known.map(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]);
  return element("dl", {}, pairs);
}

/** Act on keys, such as "ArrowLeft" or "Ctrl+z", until `signal` aborts. */
export function onKeys(actions, signal) {
  const listener = (event) => {
    const typing = event.target.matches("select, input:not([type=checkbox])");
    const name = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const held = event.ctrlKey || event.metaKey ? `Ctrl+${event.shiftKey ? "Shift+" : ""}` : "";
    if (typing || event.altKey || !actions[held + name]) return;
    event.preventDefault();
    actions[held + name]();
  };
  document.addEventListener("keydown", listener, { signal });
}
