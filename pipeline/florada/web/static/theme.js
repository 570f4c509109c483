// Light or dark: as Airflow is when the page lies inside it, else as the system is.

const system = matchMedia("(prefers-color-scheme: dark)");
const airflow = frameElement?.ownerDocument.documentElement;
const root = document.documentElement;

function follow() {
  const dark = airflow ? airflow.classList.contains("dark") : system.matches;
  if (dark === root.classList.contains("dark")) return;
  root.classList.toggle("dark", dark);
  dispatchEvent(new Event("themechange"));
}

/** One of the style sheet's colours, such as "ink". */
export const colour = (name) => getComputedStyle(root).getPropertyValue(`--${name}`);

follow();
system.addEventListener("change", follow);
if (airflow) new MutationObserver(follow).observe(airflow, { attributeFilter: ["class"] });
