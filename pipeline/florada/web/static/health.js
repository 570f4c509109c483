// The Health view: every camera of every site, those in trouble first.

import { get } from "florada/api";
import { button, card, checkbox, element, fill, hint, table } from "florada/dom";
import { longDay, plural } from "florada/format";
import { panel } from "florada/panel";

const HOUR = 3_600_000;

/** The worst first. */
function troubles(camera) {
  const found = [
    camera.problem,
    camera.silent && "silent",
    camera.moved && "the view has moved",
    camera.too_little_data && "too little data",
    camera.clock_flags && `${plural(camera.clock_flags, "frame")} with a doubtful clock`,
    !camera.silent && camera.missed_shots && "misses shots",
    camera.rejected_files && "has rejected files",
  ];
  return camera.retired ? [] : found;
}

const rank = (camera) => (camera.retired ? 100 : [...troubles(camera), true].findIndex(Boolean));
const inTrouble = (camera) => troubles(camera).some(Boolean);

export async function healthView() {
  const cameras = (await get("health")).sort((a, b) => rank(a) - rank(b));
  const list = element("div");
  const search = element("input", {
    type: "search",
    placeholder: "Site or camera",
    ariaLabel: "Find a site or camera",
    oninput: narrow,
  });
  const only = checkbox("Only those in trouble", false, narrow);

  function narrow() {
    const named = (camera) =>
      `${camera.site} ${camera.camera}`.toLowerCase().includes(search.value.toLowerCase());
    fill(
      list,
      table(
        COLUMNS,
        cameras.filter((camera) => named(camera) && (!only.control.checked || inTrouble(camera))),
      ),
    );
  }

  narrow();
  return card(
    [
      `${plural(cameras.length, "camera")}, ${cameras.filter(inTrouble).length} in trouble`,
      search,
      only,
    ],
    list,
    hint(
      "Missed and unusable shots are those of the last seven days. Drift is how far the scene lies from the reference frame.",
    ),
  );
}

const COLUMNS = {
  Camera: (camera) => camera.camera,
  Site: (camera) => camera.site,
  State: state,
  "Last frame": lastFrame,
  Missed: (camera) => camera.missed_shots ?? "–",
  Unusable: (camera) => camera.recent_unusable_frames,
  Drift: (camera) => (camera.drift === null ? "–" : `${Math.round(camera.drift)} px`),
  "Not measured": (camera) => camera.pending_frames + camera.waiting_files,
  "Rejected files": (camera) =>
    camera.rejected_files &&
    button(plural(camera.rejected_files, "file"), () => showRejected(camera), {
      className: "chip",
    }),
};

function state(camera) {
  if (camera.retired) return "retired";
  const text = troubles(camera).filter(Boolean).join("; ");
  return element("span", { className: text ? "trouble" : "done" }, text ? `▲ ${text}` : "● well");
}

function lastFrame({ last_frame_at: instant, last_frame_date: day }) {
  if (!instant) return "none";
  const hours = Math.max(0, Math.floor((Date.now() - Date.parse(instant)) / HOUR));
  return [
    longDay(day),
    element(
      "small",
      {},
      `${hours < 48 ? plural(hours, "hour") : plural(Math.floor(hours / 24), "day")} ago`,
    ),
  ];
}

function showRejected({ site, camera, rejected_files: count }) {
  const files = panel();
  const dialog = element("dialog", { onclose: () => dialog.remove() });
  dialog.append(
    card([`Rejected files of ${camera}`, button("Close", () => dialog.close())], files.element),
  );
  document.body.append(dialog);
  dialog.showModal();
  files.show(async () => {
    const latest = await get("rejected", { site, camera });
    return [
      table({ File: (each) => each.file, Reason: (each) => each.reason }, latest),
      count > latest.length &&
        hint(`These are the latest of ${count}. The view rejected_files has them all.`),
    ];
  });
}
