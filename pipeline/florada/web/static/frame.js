// The Frame view: one photo with its mask, and the keys that step through slots and days.

import { go, note, to, toFrame } from "florada/address";
import { get, photo } from "florada/api";
import {
  button,
  card,
  checkbox,
  choice,
  element,
  facts,
  fill,
  hint,
  key,
  link,
  onKeys,
  row,
} from "florada/dom";
import { clock, longDay, reading } from "florada/format";
import { panel } from "florada/panel";
import { adjacentDay, chosenFrame } from "florada/slots";

let marked = true;

/** Choosing another camera keeps the day. */
export function cameraChoice(cameras, camera, day) {
  const names = cameras.map((each) => each.camera);
  return choice("Camera", names, camera, (name) =>
    go(to({ camera: name, day: day() ?? null, frame: null })),
  );
}

export const moment = (frame) => `${longDay(frame.local_date)}, ${clock(frame.local_time)}`;

export async function frameView({ cameras, camera, span, asked, signal }) {
  const frames = await get("frames", { ...span, camera });
  signal.throwIfAborted();
  let frame = chosenFrame(frames, asked);
  const chooser = cameraChoice(cameras, camera, () => frame?.local_date);
  if (!frame) return card(["No frames", chooser], hint("This camera has none in this season."));

  const [title, side, picture] = [element("span"), element("div"), panel()];
  const neighbours = {
    ArrowRight: () => frames[frames.indexOf(frame) + 1],
    ArrowLeft: () => frames[frames.indexOf(frame) - 1],
    ArrowUp: () => adjacentDay(frames, frame, -1),
    ArrowDown: () => adjacentDay(frames, frame, 1),
  };

  /** The words change with the photo, so that they never stand beside another frame's. */
  function show(next) {
    if (!next) return;
    frame = next;
    picture.show(async (overtaken) => {
      const loading = photo(next, marked);
      await Promise.allSettled([loading]);
      signal.throwIfAborted();
      overtaken.throwIfAborted();
      note({ camera, frame: next.frame_id, day: null });
      fill(title, moment(next));
      fill(side, details(camera, next), sameDay(frames, next, show));
      preload();
      return element(
        "div",
        { className: "photo" },
        Object.assign(await loading, { alt: next.file }),
      );
    });
  }

  /** One at a time, so that the next key waits behind little. A failure shows with its frame. */
  async function preload() {
    const shown = frame;
    const near = Object.values(neighbours).map((find) => [find(), marked]);
    for (const [each, tinted] of [...near, [shown, !marked]]) {
      if (frame !== shown) return;
      if (each) await Promise.allSettled([photo(each, tinted)]);
    }
  }

  const mask = checkbox("Mask", marked, (checked) => {
    marked = checked;
    show(frame);
  });
  const steps = Object.fromEntries(
    Object.entries(neighbours).map(([name, find]) => [name, () => show(find())]),
  );
  onKeys(
    {
      ...steps,
      m: () => mask.control.click(),
      l: () => go(toFrame(camera, frame.frame_id, "label")),
    },
    signal,
  );
  show(frame);

  const buttons = row(
    button("« Day", steps.ArrowUp),
    button("‹ Frame", steps.ArrowLeft),
    button("Frame ›", steps.ArrowRight),
    button("Day »", steps.ArrowDown),
  );
  return card(
    [title, chooser, buttons, mask],
    element("div", { className: "beside" }, picture.element, side),
    hint(
      key("←"),
      key("→"),
      " frame  ",
      key("↑"),
      key("↓"),
      " day  ",
      key("M"),
      " mask  ",
      key("L"),
      " label. Flowers are blue with a yellow outline; what is not measured is dimmed.",
    ),
  );
}

function details(camera, frame) {
  const label = link(
    frame.labelled ? "Edit its label" : "Label this frame",
    toFrame(camera, frame.frame_id, "label"),
  );
  return facts({
    Coverage: element("strong", {}, reading(frame)),
    Lighting: frame.lighting,
    File: element("small", {}, frame.file),
    Model: frame.model,
    Label: label,
  });
}

function sameDay(frames, frame, show) {
  const entry = (each) =>
    button([element("span", {}, clock(each.local_time)), reading(each)], () => show(each), {
      ariaCurrent: each === frame ? "true" : null,
    });
  return element(
    "div",
    { className: "list" },
    frames.filter((each) => each.local_date === frame.local_date).map(entry),
  );
}
