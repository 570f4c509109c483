// The Season view: the site's events, each camera's days, and one camera's frames.

import { go, note, toDay, toFrame } from "florada/address";
import { get } from "florada/api";
import { STRIPS, dailyChart } from "florada/daily-chart";
import { card, choice, code, element, hint, link, notice, table } from "florada/dom";
import { bounds, longDay, percent, plural, shortDay } from "florada/format";
import { heatMap } from "florada/heat-map";
import { panel } from "florada/panel";

export async function seasonView({ cameras, camera, span }) {
  const names = cameras.map((each) => each.camera);
  const starts = [...names.keys()].filter((index) => index % STRIPS === 0);
  const groups = starts.map((start) => [
    start,
    `${names[start]} to ${names.slice(start, start + STRIPS).at(-1)}`,
  ]);
  const start = starts.findLast((each) => each <= names.indexOf(camera));

  const [daily, heat] = [panel(), panel()];
  const showDays = (from) => daily.show(() => days(span, names.slice(from, from + STRIPS)));
  const showFrames = (name) =>
    heat.show(async () =>
      heatMap(span, await get("frames", { ...span, camera: name }), (frame) =>
        go(toFrame(name, frame)),
      ),
    );
  const chooseCamera = (name) => {
    note({ camera: name });
    showFrames(name);
  };

  const [events] = await Promise.all([get("events", span), showDays(start), showFrames(camera)]);
  return [
    card(
      "Flowerings",
      events.length ? eventTable(events) : hint("None has been found in this season."),
    ),
    card(
      [
        "Daily coverage",
        groups.length > 1 && choice("Cameras", groups, start, (from) => showDays(Number(from))),
        hint("Click a point to see its photo. Drag to zoom, double-click to go back."),
      ],
      daily.element,
    ),
    card(
      [
        "By day and slot",
        choice("Camera", names, camera, chooseCamera),
        hint("Blank is no frame, and × is unusable."),
      ],
      heat.element,
    ),
  ];
}

async function days(span, names) {
  const series = await get("series", { ...span, camera: names });
  const pending = series.reduce((sum, each) => sum + each.pending_frames, 0);
  const unable = series
    .filter((each) => !each.days.some((day) => day.judged))
    .map((each) => each.camera);
  return [
    pending > 0 &&
      notice(
        `Not measured yet: ${plural(pending, "frame")}. The next live runs measure them, or `,
        code("florada backfill"),
        " does now.",
      ),
    unable.length > 0 && notice(`Too little data to tell a flowering, from: ${unable.join(", ")}.`),
    dailyChart(span, series, ({ camera, day }) => go(toDay(camera, day))),
  ];
}

function eventTable(events) {
  const range = (event, moment) => element("small", {}, bounds(event, moment));
  const share = ({ season_share: value }) => [
    element("span", { className: "share", style: `width: ${120 * value}px` }),
    percent(value, 0),
  ];
  const columns = {
    Peak: (event) => [
      link(longDay(event.peak_date), toDay(event.best_camera, event.best_day)),
      range(event, "peak"),
    ],
    Onset: (event) => [shortDay(event.onset_date), range(event, "onset")],
    End: (event) =>
      event.ongoing ? "still going" : [shortDay(event.end_date), range(event, "end")],
    Coverage: (event) => percent(event.peak_coverage),
    Cameras: (event) => `${event.cameras_seen} of ${event.cameras_able}`,
    "Share of season": share,
    "Harvest window": (event) => `${shortDay(event.harvest_from)} to ${longDay(event.harvest_to)}`,
  };
  return table(columns, events);
}
