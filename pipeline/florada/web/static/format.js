// Dates and numbers as people read them. A day is always the site's own, written as 2017-03-07.

export const DAY = 86_400_000;

const dayFormat = (options) => new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options });
const SHORT = dayFormat({ day: "numeric", month: "short" });
const LONG = dayFormat({ day: "numeric", month: "short", year: "numeric" });

export const shortDay = (day) => SHORT.format(new Date(day));
export const longDay = (day) => LONG.format(new Date(day));
export const daysBetween = (first, last) => (Date.parse(last) - Date.parse(first)) / DAY;
export const clock = (time) => time.slice(0, 5);
export const percent = (share, digits = 2) => `${(100 * share).toFixed(digits)}%`;
export const plural = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const words = (name) => name.replaceAll("_", " ");
export const angle = (depression) => (depression === null ? "unknown angle" : `${depression}°`);

export function eachDay(first, last) {
  const day = (_, index) => new Date(Date.parse(first) + index * DAY).toISOString().slice(0, 10);
  return Array.from({ length: daysBetween(first, last) + 1 }, day);
}

/** The bounds of an event's "onset", "peak" or "end". Empty when the day is certain. */
export function bounds(event, moment) {
  const [earliest, latest] = [event[`${moment}_earliest`], event[`${moment}_latest`]];
  if (earliest && latest) {
    return earliest === latest ? "" : `${shortDay(earliest)} to ${shortDay(latest)}`;
  }
  if (earliest) return `${shortDay(earliest)} or later`;
  return latest ? `${shortDay(latest)} or earlier` : "bounds unknown";
}

/** A frame's coverage, or why it has none. */
export function reading(frame) {
  if (frame.quality === "ok") return percent(frame.coverage);
  return frame.quality === null ? "not measured yet" : `unusable: ${words(frame.quality)}`;
}
