// Daily coverage, one strip for each camera on one scale, with events, gaps and unusable frames.

import { DAY, angle, bounds, eachDay, longDay, percent, plural, shortDay } from "florada/format";
import { axis, chart, coverageAxis, plain } from "florada/plot";
import { colour } from "florada/theme";

export const SMALLEST_SCALE = 0.005; // Noise in a season without flowers must not look like flowerings.
export const STRIPS = 9; // The most cameras that one chart shows well.

/** A day's mark stands at its midnight, so it spans half a day to each side. */
const edge = (day, side) => new Date(Date.parse(day) + (side * DAY) / 2).toISOString().slice(0, 16);

export const dayAxis = ({ first, last }, more) =>
  axis({
    type: "date",
    range: [edge(first, -1), edge(last, 1)],
    tickformat: "%-d %b",
    showgrid: false,
    ...more,
  });

/** `cameras` each have their `days` and `events`. `onpick` gets `{camera, day}`. */
export function dailyChart(season, cameras, onpick) {
  const highest = Math.max(
    SMALLEST_SCALE,
    ...cameras.map(({ days }) => Math.max(...days.map((day) => day.coverage))),
  );
  const scale = {
    bottom: -0.3 * highest,
    marks: -0.18 * highest,
    peaks: 1.17 * highest,
    top: 1.3 * highest,
  };
  const stripHeight = Math.max(80, 270 / cameras.length);
  const height = 48 + stripHeight * cameras.length;

  function figure() {
    const layout = { annotations: [], xaxis: dayAxis(season, { anchor: "free", position: 0 }) };
    const named = new Set();
    const data = cameras.flatMap((camera, index) => {
      const suffix = index ? index + 1 : "";
      const domain = [index + 1, index + 20 / stripHeight].map((down) => 1 - down / cameras.length);
      layout[`yaxis${suffix}`] = coverageAxis({
        domain,
        range: [scale.bottom, scale.top],
        nticks: 4,
        tickfont: { size: 11 },
      });
      layout.annotations.push(title(camera, domain[1]));
      return strip(camera, season, scale).flatMap((trace, legendrank) => {
        if (!trace.x.length) return [];
        const showlegend = !named.has(trace.name);
        named.add(trace.name);
        return {
          hoverinfo: "text",
          ...trace,
          yaxis: `y${suffix}`,
          legendgroup: trace.name,
          legendrank,
          showlegend,
        };
      });
    });
    return { data, layout };
  }
  return chart("Daily coverage of each camera", height, figure, onpick);
}

function title({ camera, depression }, y) {
  const text = `<b>${plain(camera)}</b>${depression === null ? "" : `  ${angle(depression)}`}`;
  const place = { xref: "paper", x: 0, xanchor: "left", yref: "paper", y, yanchor: "bottom" };
  return { text, ...place, showarrow: false, font: { color: colour("ink") } };
}

function strip({ camera, days, events }, season, scale) {
  const known = new Map(days.map((day) => [day.local_date, day]));
  const calendar = eachDay(season.first, season.last);
  const points = (chosen) => ({
    x: chosen,
    text: chosen.map((day) => (known.has(day) ? describeDay(known.get(day)) : "")),
    customdata: chosen.map((day) => ({ camera, day })),
  });
  const flagged = (name, test, marker) => {
    const chosen = days.filter(test).map((day) => day.local_date);
    return { name, ...points(chosen), y: chosen.map(() => scale.marks), mode: "markers", marker };
  };
  const cross = { line: { width: 1.5, color: colour("warning") }, size: 5 };
  const hatching = {
    shape: "/",
    size: 5,
    solidity: 0.3,
    fgcolor: colour("event"),
    bgcolor: "rgba(0,0,0,0)",
  };
  return [
    { name: "No frames", ...bands(gaps(calendar, known), scale), fillcolor: colour("gap") },
    {
      name: "Flowering",
      ...bands(
        events.map((each) => [each.onset_date, each.end_date]),
        scale,
      ),
      fillcolor: colour("band"),
    },
    {
      name: "Could be longer",
      ...bands(events.flatMap(doubtfulDays), scale),
      fillpattern: hatching,
    },
    {
      name: "Coverage",
      ...points(calendar),
      y: calendar.map((day) => known.get(day)?.coverage ?? null),
      mode: "lines+markers",
      line: { color: colour("accent"), width: 1.5 },
      marker: { size: 4 },
    },
    peaks(camera, events, scale),
    flagged("Some frames unusable", (day) => day.usable_frames && day.usable_frames < day.frames, {
      ...cross,
      symbol: "line-ns",
    }),
    flagged("All unusable", (day) => !day.usable_frames, { ...cross, symbol: "x-thin" }),
  ];
}

function gaps(calendar, known) {
  const starts = calendar.filter(
    (day, index) => !known.has(day) && (!index || known.has(calendar[index - 1])),
  );
  const ends = calendar.filter(
    (day, index) => !known.has(day) && (day === calendar.at(-1) || known.has(calendar[index + 1])),
  );
  return starts.map((start, index) => [start, ends[index]]);
}

/** The days outside an event that its bounds allow it. */
function doubtfulDays(event) {
  const before = eachDay(event.onset_earliest ?? event.onset_date, event.onset_date).slice(0, -1);
  const after = eachDay(event.end_date, event.end_latest ?? event.end_date).slice(1);
  return [before, after].filter((days) => days.length).map((days) => [days[0], days.at(-1)]);
}

/** One filled trace draws much faster than a shape for each span. */
function bands(spans, { bottom, top }) {
  return {
    x: spans.flatMap(([first, last]) => [
      edge(first, -1),
      edge(first, -1),
      edge(last, 1),
      edge(last, 1),
      null,
    ]),
    y: spans.flatMap(() => [bottom, top, top, bottom, null]),
    mode: "none",
    fill: "toself",
    hoverinfo: "skip",
  };
}

/** They stand above the line: at the height of their coverage, a bound would read as a plateau. */
function peaks(camera, events, scale) {
  const reach = (bound) =>
    events.map((each) =>
      Math.abs(Date.parse(each[bound] ?? each.peak_date) - Date.parse(each.peak_date)),
    );
  return {
    name: "Peak",
    x: events.map((each) => each.peak_date),
    y: events.map(() => scale.peaks),
    error_x: {
      array: reach("peak_latest"),
      arrayminus: reach("peak_earliest"),
      color: colour("ink"),
      thickness: 1,
      width: 2,
    },
    text: events.map(describeEvent),
    customdata: events.map((each) => ({ camera, day: each.peak_date })),
    mode: "markers",
    marker: {
      symbol: "diamond",
      size: 8,
      color: colour("event"),
      line: { width: 1, color: colour("ink") },
    },
  };
}

function describeDay(day) {
  const coverage = day.coverage === null ? "no coverage" : percent(day.coverage);
  return `<b>${longDay(day.local_date)}</b>: ${coverage}<br>${day.usable_frames} of ${plural(day.frames, "frame")} usable`;
}

function describeEvent(event) {
  const lines = ["onset", "peak", "end"].map((moment) => {
    const range = bounds(event, moment);
    return `${moment} ${shortDay(event[`${moment}_date`])}${range && ` (${range})`}`;
  });
  return [`<b>Flowering</b>: ${percent(event.peak_coverage)}`, ...lines].join("<br>");
}
