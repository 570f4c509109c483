// What is on screen, kept after the # so that it can be reloaded, bookmarked and sent.

export const current = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

/** The address with these changes. Null takes a part out. */
export function to(changes) {
  const parts = Object.entries({ ...current(), ...changes }).filter(([, value]) => value !== null);
  return `#${new URLSearchParams(parts)}`;
}

export const toDay = (camera, day) => to({ tab: "frame", camera, day, frame: null });
export const toFrame = (camera, frame, tab = "frame") => to({ tab, camera, frame, day: null });

export function go(address) {
  location.hash = address;
}

/** Change the address of what is on screen already. */
export function note(changes) {
  history.replaceState(null, "", to(changes));
  mirror();
}

/** Airflow reopens its frame at its own address, which it only updates when the frame loads. */
export function mirror() {
  parent.history.replaceState(parent.history.state, "", parent.location.pathname + location.hash);
}
