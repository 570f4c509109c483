// Plotly, in the page's colours.

import { element } from "florada/dom";
import { colour } from "florada/theme";

const CONFIG = { displayModeBar: false, responsive: true, showTips: false, typesetMath: false };
const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

// The library is large. It loads beside the first requests, and tables do not wait for it.
const library = new Promise((resolve) => addEventListener("load", () => resolve(window.Plotly)));
const figures = new Map();

/** Plotly reads tags in its labels. */
export const plain = (text) => String(text).replace(/[&<>]/g, (character) => ENTITIES[character]);

export function axis(more = {}) {
  return {
    gridcolor: colour("grid"),
    linecolor: colour("border"),
    tickcolor: colour("border"),
    ticks: "outside",
    ticklen: 3,
    zeroline: false,
    ...more,
  };
}

export const coverageAxis = (more) => axis({ tickformat: ".2~%", fixedrange: true, ...more });

/**
 * An element that shows what `figure()` returns: `{data, layout}`.
 * `onpick` gets the `customdata` of a point that is clicked.
 */
export function chart(description, height, figure, onpick) {
  const holder = element("div", { className: "chart", role: "img", ariaLabel: description });
  holder.classList.toggle("pickable", Boolean(onpick));
  holder.style.height = `${height}px`;
  // Plotly needs the element's width, which it has only once the caller has put it in place.
  const placed = new ResizeObserver(() => {
    if (!holder.clientWidth) return;
    placed.disconnect();
    library.then(() => setTimeout(start, 0, holder, figure, onpick));
  });
  placed.observe(holder);
  return holder;
}

async function start(holder, figure, onpick) {
  for (const old of figures.keys()) {
    if (old.isConnected) continue;
    Plotly.purge(old);
    figures.delete(old);
  }
  figures.set(holder, figure);
  await draw(holder, figure);
  holder.on(
    "plotly_click",
    ({ points: [point] }) => point.customdata && onpick?.(point.customdata),
  );
  holder.classList.add("drawn");
}

function draw(holder, figure) {
  const { data, layout } = figure();
  const font = { family: getComputedStyle(holder).fontFamily, size: 12, color: colour("muted") };
  const common = {
    font,
    paper_bgcolor: colour("surface"),
    plot_bgcolor: colour("surface"),
    margin: { l: 48, r: 16, t: 24, b: 24 },
    hovermode: "closest",
    hoverlabel: {
      bgcolor: colour("surface"),
      bordercolor: colour("muted"),
      font: { ...font, color: colour("ink") },
    },
    legend: {
      orientation: "h",
      x: 1,
      xanchor: "right",
      y: 1,
      yanchor: "bottom",
      traceorder: "normal",
    },
  };
  return Plotly.react(holder, data, { ...common, ...layout }, CONFIG);
}

addEventListener("themechange", () => figures.forEach((figure, holder) => draw(holder, figure)));
