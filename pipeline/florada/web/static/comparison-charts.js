// One event's coverage in several conditions, and one camera's seasons over each other.

import { SMALLEST_SCALE, dayAxis } from "florada/daily-chart";
import { DAY, clock, eachDay, longDay, percent, plural } from "florada/format";
import { axis, chart, coverageAxis } from "florada/plot";
import { colour } from "florada/theme";

const DASHES = ["solid", "dash", "dot", "dashdot"];

/** A bar for each row of a comparison view, named by `name(row)`, on a scale up to `highest`. */
export function comparisonChart(description, rows, name, highest) {
  const describe = (row) =>
    `<b>${percent(row.coverage)}</b><br>${plural(row.cameras, "camera")}, ${plural(row.matched_days, "day")}, ${plural(row.frames, "frame")}`;
  function figure() {
    const bars = {
      type: "bar",
      x: rows.map(name),
      y: rows.map((row) => row.coverage),
      width: Math.min(0.7, rows.length / 6),
      error_y: {
        array: rows.map((row) => row.coverage_sd),
        color: colour("ink"),
        thickness: 1,
        width: 0,
      },
      hovertext: rows.map(describe),
      hoverinfo: "text",
      marker: { color: colour("accent") },
    };
    // A missing bar must not read as no flowers.
    const annotations = rows.flatMap((row, x) =>
      row.coverage === null
        ? { x, y: 0, yanchor: "bottom", text: "no match", textangle: -90, showarrow: false }
        : [],
    );
    const xaxis = axis({
      type: "category",
      range: [-0.5, rows.length - 0.5],
      showgrid: false,
      fixedrange: true,
      automargin: true,
    });
    const yaxis = coverageAxis({ range: [0, 1.05 * Math.max(highest, SMALLEST_SCALE)], nticks: 6 });
    return {
      data: [bars],
      layout: { xaxis, yaxis, annotations, margin: { l: 48, r: 8, t: 8, b: 28 } },
    };
  }
  return chart(description, 200, figure);
}

/** Each usable frame on its day, shaped by its lighting. `onpick` gets a frame's id. */
export function lightingChart(span, frames, onpick) {
  const points = (lighting, symbol, hue) => {
    const lit = frames.filter((frame) => frame.lighting === lighting);
    return {
      name: lighting,
      x: lit.map((frame) => frame.local_date),
      y: lit.map((frame) => frame.coverage),
      text: lit.map((frame) => `<b>${clock(frame.local_time)}</b>: ${percent(frame.coverage)}`),
      customdata: lit.map((frame) => frame.frame_id),
      hoverinfo: "text",
      mode: "markers",
      marker: { symbol, size: 7, color: colour(hue), line: { width: 1.5 } },
    };
  };
  const figure = () => ({
    data: [points("soft", "circle-open", "accent"), points("intense", "triangle-up-open", "event")],
    layout: {
      showlegend: true,
      xaxis: dayAxis(span, { dtick: DAY }),
      yaxis: coverageAxis({ rangemode: "tozero", nticks: 6 }),
    },
  });
  return chart("Coverage of each frame, by lighting", 200, figure, onpick);
}

/** Each season's `days` on the calendar of the latest. `onpick` gets `{season, day}`. */
export function seasonsChart(seasons, days, onpick) {
  const coverage = new Map(days.map((day) => [day.local_date, day.coverage]));
  const latest = seasons.at(-1).season;
  const line = ({ season, first, last }, age) => {
    const calendar = eachDay(first, last);
    const moved = (day) => new Date(day).setUTCFullYear(Number(day.slice(0, 4)) + latest - season);
    return {
      name: String(season),
      x: calendar.map((day) => new Date(moved(day)).toISOString().slice(0, 10)),
      y: calendar.map((day) => coverage.get(day) ?? null),
      text: calendar.map((day) => `<b>${longDay(day)}</b>: ${percent(coverage.get(day))}`),
      customdata: calendar.map((day) => ({ season, day })),
      hoverinfo: "text",
      mode: "lines+markers",
      marker: { size: 3 },
      line: {
        color: colour(["accent", "event", "muted"][age % 3]),
        dash: DASHES[age % DASHES.length],
        width: 1.5,
      },
    };
  };
  const highest = Math.max(SMALLEST_SCALE, ...coverage.values());
  const figure = () => ({
    data: seasons.toReversed().map(line),
    layout: {
      showlegend: true,
      xaxis: axis({ type: "date", tickformat: "%-d %b", showgrid: false }),
      yaxis: coverageAxis({ range: [-0.04 * highest, 1.08 * highest] }),
    },
  });
  return chart("Daily coverage in each season", 240, figure, onpick);
}
