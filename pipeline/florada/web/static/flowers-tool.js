// Label a frame's flowers, superpixel by superpixel.

import { get, photo, put, remove, request, route } from "florada/api";
import { Brush } from "florada/brush";
import { button, checkbox, hint, key, notice, onKeys, row } from "florada/dom";
import { feedback } from "florada/feedback";
import { plural } from "florada/format";
import { stage } from "florada/stage";

/** Brushes with unsaved changes, by frame: looking at another frame loses no work. */
const drafts = new Map();
addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());

export async function flowersTool({ frame, canWrite, signal, onsaved }) {
  const path = `frames/${frame.frame_id}`;
  const [label, image] = await Promise.all([get(`${path}/label`), photo(frame, false)]);
  const numbers = await (await request(route(`${path}/superpixels`))).arrayBuffer();
  signal.throwIfAborted();
  const brush = drafts.get(frame.frame_id) ?? new Brush(label, new Uint16Array(numbers));
  const { canvas, redraw, buttons, keys } = stage(image, brush, signal);
  const { line, say, reporting } = feedback();
  const size = () => plural(brush.flowers.length, "flower superpixel");

  brush.onchange = () => {
    if (canWrite) drafts.set(frame.frame_id, brush);
    say(`Not saved: ${size()}.`);
    redraw();
  };

  const save = reporting(async () => {
    const { flowers } = brush;
    await put(`${path}/label`, {}, { flowers });
    if (String(flowers) !== String(brush.flowers)) return "Saved, but for the changes made since.";
    settle(true);
    return `Saved: ${size()}.`;
  });
  const discard = reporting(async () => {
    await remove(`${path}/label`);
    settle(false);
    return "The label is deleted. Save keeps it again.";
  });
  const deleting = button("Delete label", discard, {
    disabled: !canWrite,
    hidden: !label.labelled_by,
  });

  function settle(kept) {
    drafts.delete(frame.frame_id);
    deleting.hidden = !kept;
    onsaved();
  }

  const showing = checkbox("Mask", brush.shown, (shown) => {
    brush.shown = shown;
    redraw();
  });
  const edits = {
    "Ctrl+z": brush.undo,
    "Ctrl+Shift+z": brush.redo,
    "Ctrl+y": brush.redo,
    "Ctrl+s": save,
  };
  onKeys({ ...keys, ...edits, m: () => showing.control.click() }, signal);

  if (drafts.has(frame.frame_id)) brush.onchange();
  else if (label.labelled_by) say(`Labelled by ${label.labelled_by}: ${size()}.`, "done");
  else say(`${frame.quality === "ok" ? "The model's mask" : "No mask yet"}: ${size()}.`);
  return [
    row(
      button("Save label", save, { className: "primary", disabled: !canWrite }),
      button("Undo", brush.undo),
      button("Redo", brush.redo),
      button("Clear", () => brush.clear()),
      deleting,
      buttons,
      showing,
      line,
    ),
    label.has_region &&
      notice(
        "The model looked inside the region only. Mark the flowers outside it too, or training takes them for leaves.",
      ),
    canvas,
    hint(
      "Click or drag to flip superpixels. Scroll to zoom; ",
      key("Shift"),
      "-drag or the arrows move. ",
      key("M"),
      " hides the mask, ",
      key("Ctrl+Z"),
      " undoes, ",
      key("Ctrl+S"),
      " saves.",
    ),
  ];
}
