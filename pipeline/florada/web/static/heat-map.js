// One camera's frames by day and slot. No frame is blank, and an unusable one is a cross.

import { SMALLEST_SCALE, dayAxis } from "florada/daily-chart";
import { clock, eachDay, longDay, reading } from "florada/format";
import { axis, chart, plain } from "florada/plot";
import { slotOf } from "florada/slots";
import { colour } from "florada/theme";

const describe = (frame) =>
  `<b>${longDay(frame.local_date)}, ${clock(frame.local_time)}</b>: ${plain(reading(frame))}`;

/** `onpick` gets a frame's id. */
export function heatMap(season, frames, onpick) {
  const days = eachDay(season.first, season.last);
  const slots = [...new Set(frames.map(slotOf))].sort();
  // Of several frames in a cell the last stays: one that is on time, and then one that is usable.
  const worth = (frame) => 2 * Boolean(frame.slot) + (frame.quality === "ok");
  const ranked = frames.toSorted((a, b) => worth(a) - worth(b));
  const cells = new Map(ranked.map((frame) => [frame.local_date + slotOf(frame), frame]));
  const grid = (value) =>
    slots.map((slot) =>
      days.map((day) => (cells.has(day + slot) ? value(cells.get(day + slot)) : null)),
    );
  const unusable = [...cells.values()].filter((frame) => frame.quality && frame.quality !== "ok");

  function figure() {
    const coverage = {
      type: "heatmap",
      x: days,
      y: slots,
      z: grid((frame) => frame.coverage),
      text: grid(describe),
      customdata: grid((frame) => frame.frame_id),
      hoverinfo: "text",
      hoverongaps: false,
      xgap: days.length > 200 ? 0 : 1,
      ygap: 1,
      zmin: 0,
      zmax: frames.reduce((most, frame) => Math.max(most, frame.coverage), SMALLEST_SCALE),
      colorscale: [
        [0, colour("heat-none")],
        [0.5, colour("heat-half")],
        [1, colour("heat-full")],
      ],
      colorbar: {
        orientation: "h",
        x: 1,
        xanchor: "right",
        y: 1,
        yanchor: "bottom",
        xpad: 0,
        ypad: 6,
        lenmode: "pixels",
        len: 200,
        thickness: 8,
        outlinewidth: 0,
        tickformat: ".2~%",
        nticks: 5,
        tickfont: { size: 11 },
      },
    };
    const crosses = {
      x: unusable.map((frame) => frame.local_date),
      y: unusable.map(slotOf),
      text: unusable.map(describe),
      customdata: unusable.map((frame) => frame.frame_id),
      hoverinfo: "text",
      mode: "markers",
      marker: { symbol: "x-thin", size: 6, line: { width: 1.5, color: colour("warning") } },
      showlegend: false,
    };
    const yaxis = axis({
      type: "category",
      range: [slots.length - 0.5, -0.5],
      showgrid: false,
      fixedrange: true,
      tickfont: { size: 11 },
    });
    return {
      data: [coverage, crosses],
      layout: {
        xaxis: dayAxis(season),
        yaxis,
        hoverdistance: 4,
        margin: { l: 48, r: 16, t: 44, b: 26 },
      },
    };
  }
  return chart("Coverage by day and slot", 70 + Math.max(64, 15 * slots.length), figure, onpick);
}
