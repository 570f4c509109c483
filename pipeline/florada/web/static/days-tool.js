// Mark the days on which a camera shows no flowers, for florada adapt to learn from.

import { get, photo, put, remove } from "florada/api";
import { button, code, element, fill, hint, notice, row } from "florada/dom";
import { feedback } from "florada/feedback";
import { daysBetween, longDay, plural } from "florada/format";

export async function daysTool({ site, camera, frame, canWrite }) {
  const [{ events }] = await get("series", { site, camera });
  const [first, last] = ["From", "To"].map((ariaLabel) =>
    element("input", { type: "date", value: frame.local_date, ariaLabel }),
  );
  const marked = element("div");
  const { line, reporting } = feedback();

  async function list() {
    const days = await get("flower-free", { site, camera });
    const doubted = days
      .filter((day) => events.some((event) => event.onset_date <= day && day <= event.end_date))
      .map(longDay);
    fill(
      marked,
      row(runs(days).map(chip)),
      doubted.length > 0 &&
        notice(
          `A flowering was found on ${doubted.join(", ")}. If those flowers are real, unmark the days, or the model learns to miss them.`,
        ),
    );
    return `${plural(days.length, "day")} marked.`;
  }

  const change = (method, span) =>
    reporting(async () => {
      const [from, to] = span();
      if (!from || !to) throw new Error("Give both dates.");
      await method("flower-free", { site, camera, first: from, last: to });
      return list();
    });
  const typed = () => [first.value, last.value];

  function chip([from, to]) {
    const text = from === to ? longDay(from) : `${longDay(from)} to ${longDay(to)}`;
    return button(
      `${text} ×`,
      change(remove, () => [from, to]),
      { className: "chip", ariaLabel: `Unmark ${text}`, disabled: !canWrite },
    );
  }

  const [image] = await Promise.all([photo(frame, false), list()]);
  return [
    row(
      element("label", {}, "From", first),
      element("label", {}, "To", last),
      button("Mark flower-free", change(put, typed), { className: "primary", disabled: !canWrite }),
      button("Unmark", change(remove, typed), { disabled: !canWrite }),
      line,
    ),
    marked,
    element("div", { className: "photo" }, Object.assign(image, { alt: frame.file })),
    hint(
      "Mark days on which this camera shows no flower at all, sunny ones above all. ",
      code("florada adapt"),
      " then teaches the model that their glints are not flowers.",
    ),
  ];
}

/** Days in order, as the first and last of each unbroken run. */
function runs(days) {
  const found = [];
  for (const day of days) {
    if (found.length && daysBetween(found.at(-1)[1], day) === 1) found.at(-1)[1] = day;
    else found.push([day, day]);
  }
  return found;
}
