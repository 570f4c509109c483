// The Compare view: one event across angles, lighting and slots, and season against season.

import { go, to, toFrame } from "florada/address";
import { get, photo } from "florada/api";
import { comparisonChart, lightingChart, seasonsChart } from "florada/comparison-charts";
import { card, choice, element, hint, link, table } from "florada/dom";
import { angle, clock, daysBetween, longDay, percent, reading, shortDay } from "florada/format";
import { cameraChoice, moment } from "florada/frame";
import { panel } from "florada/panel";

const columns = (...children) => element("div", { className: "columns" }, children);

export async function compareView({ site, seasons, cameras, camera, span, asked }) {
  const events = await get("events", span);
  const event =
    events.find((each) => String(each.site_event_id) === asked.event) ??
    events.toSorted((a, b) => b.season_share - a.season_share)[0];
  const years = panel();
  years.show(() => seasonAgainstSeason(site, seasons, camera));
  return [
    event
      ? await eventCards(events, event, cameras, camera)
      : card("One flowering", hint("This season has no flowering to compare.")),
    card(["Season against season", cameraChoice(cameras, camera, () => asked.day)], years.element),
  ];
}

async function eventCards(events, event, cameras, camera) {
  const days = { first: event.onset_date, last: event.end_date };
  const [{ angle: angles, lighting, slot }, frames] = await Promise.all([
    get(`events/${event.site_event_id}/comparisons`),
    get("frames", { site: event.site, camera, ...days }),
  ]);
  const highest = Math.max(
    ...[angles, lighting, slot].flat().map((row) => row.coverage + row.coverage_sd),
  );
  const part = (title, rows, name, lacking, instead) => {
    const matched = Math.max(0, ...rows.map((row) => row.matched_days));
    const content = matched
      ? [
          comparisonChart(title, rows, name, highest),
          hint(`On ${matched} of the event's ${rows[0].event_days} days.`),
        ]
      : [instead?.(), hint(lacking)];
    return element("div", {}, element("h3", {}, title), content);
  };
  const photos = panel();
  photos.show(async () => [
    await anglePhotos(event, cameras),
    await lightingPhotos(event, camera, frames),
  ]);
  const options = events.map((each) => [each.site_event_id, longDay(each.peak_date)]);
  return card(
    [
      "One flowering",
      choice("Peak", options, event.site_event_id, (id) => go(to({ event: id }))),
      hint("Mean coverage on matched days. Lines are one standard deviation."),
    ],
    columns(
      part(
        "Across angles",
        angles,
        (row) => angle(row.depression),
        "No day has every angle, or the cameras have no depression in florada.toml.",
      ),
      part(
        "Soft against intense light",
        lighting,
        (row) => row.lighting,
        `No day had both lights, so none can be matched. These are the frames of ${camera}.`,
        () => lightingChart(days, frames, (frame) => go(toFrame(camera, frame))),
      ),
      part(
        "By slot",
        slot,
        (row) => clock(row.slot),
        "No camera had all the usual slots on one day of this event.",
      ),
    ),
    photos.element,
  );
}

/** The peak day from the first camera at each angle. */
async function anglePhotos({ site, peak_date: day }, cameras) {
  const angles = [...new Set(cameras.map((each) => each.depression))].sort((a, b) => a - b);
  const figures = angles.map(async (depression) => {
    const { camera } = cameras.find((each) => each.depression === depression);
    const frame = (await get("frames", { site, camera, first: day, last: day })).find(
      (each) => each.typical,
    );
    return frame
      ? figure(camera, frame, angle(depression))
      : hint(`${camera} (${angle(depression)}) has no frame on ${shortDay(day)}.`);
  });
  return columns(await Promise.all(figures));
}

/** A soft and an intense frame of one day, as near the peak as there is such a day. */
async function lightingPhotos(event, camera, frames) {
  const offPeak = (frame) => Math.abs(daysBetween(frame.local_date, event.peak_date));
  const partner = (soft) =>
    frames.findLast((each) => each.local_date === soft.local_date && each.lighting === "intense");
  const [soft] = frames
    .filter((each) => each.lighting === "soft" && partner(each))
    .sort((a, b) => offPeak(a) - offPeak(b));
  return (
    soft &&
    columns(
      await Promise.all(
        [soft, partner(soft)].map((frame) => figure(camera, frame, `${frame.lighting} light`)),
      ),
    )
  );
}

async function figure(camera, frame, title) {
  const image = Object.assign(await photo(frame, true), { alt: frame.file });
  const caption = element(
    "figcaption",
    {},
    element("strong", {}, title),
    ` ${camera}, ${moment(frame)}: ${reading(frame)}`,
  );
  return element("figure", {}, link(image, toFrame(camera, frame.frame_id)), caption);
}

async function seasonAgainstSeason(site, seasons, camera) {
  const [rows, [{ days }]] = await Promise.all([
    get("seasons", { site, camera }),
    get("series", { site, camera }),
  ]);
  const orDash = (value, format) => (value === null ? "–" : format(value));
  const summary = {
    Season: (row) => row.season,
    "Days judged": (row) => row.judged_days,
    Flowerings: (row) => row.events,
    "First onset": (row) => orDash(row.first_onset_date, shortDay),
    "Main peak": (row) => orDash(row.main_peak_date, shortDay),
    "Highest coverage": (row) => orDash(row.peak_coverage, percent),
    "Against the season before": (row) =>
      row.previous_intensity
        ? `${percent(row.matched_intensity / row.previous_intensity, 0)} of its flowering, on ${row.matched_days} matched days`
        : "–",
  };
  return [
    seasons.length < 2 && hint("This site has one season so far. Later ones are drawn over it."),
    seasonsChart(seasons, days, ({ season, day }) =>
      go(to({ tab: "frame", season, camera, day, frame: null })),
    ),
    table(summary, rows),
  ];
}
