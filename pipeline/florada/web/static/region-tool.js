// Draw the part of a camera's view that is measured.

import { get, photo, put, remove } from "florada/api";
import { button, code, hint, notice, onKeys, row } from "florada/dom";
import { feedback } from "florada/feedback";
import { stage } from "florada/stage";

export async function regionTool({ site, camera, frame, canWrite, signal }) {
  const [region, image] = await Promise.all([get("region", { site, camera }), photo(frame, true)]);
  let shapes = [[]];
  const edit = (change) => (given) => {
    change(given);
    redraw();
  };
  const press = edit((point) => shapes.at(-1).push(point));
  const undo = edit(() => shapes.at(-1).pop() ?? (shapes.length > 1 && shapes.pop()));
  const draw = (context, view) => drawShapes(context, view, shapes);
  const { canvas, redraw, buttons, keys } = stage(image, { press, draw }, signal);
  const { line, say, reporting } = feedback();
  const effect = region.overridden
    ? "The roi setting still overrides it."
    : "The camera's frames are measured again by the next live runs, or by florada backfill.";

  const save = reporting(async () => {
    const relative = ([x, y]) =>
      [x / image.naturalWidth, y / image.naturalHeight].map((share) =>
        Math.min(1, Math.max(0, share)),
      );
    await put(
      "region",
      { site, camera },
      { frame_id: frame.frame_id, shapes: shapes.map((shape) => shape.map(relative)) },
    );
    deleting.hidden = false;
    return `The region is saved. ${effect}`;
  });
  const discard = reporting(async () => {
    await remove("region", { site, camera });
    deleting.hidden = true;
    return "The drawn region is deleted.";
  });
  const deleting = button("Delete drawn region", discard, {
    disabled: !canWrite,
    hidden: !region.drawn,
  });

  onKeys({ ...keys, "Ctrl+z": undo, "Ctrl+s": save }, signal);
  say(region.drawn ? "This camera has a drawn region. A new one replaces it." : "");
  return [
    row(
      button("Save region", save, { className: "primary", disabled: !canWrite }),
      button("Another shape", () => shapes.at(-1).length && shapes.push([])),
      button("Undo", undo),
      button(
        "Clear",
        edit(() => (shapes = [[]])),
      ),
      deleting,
      buttons,
      line,
    ),
    region.overridden &&
      notice(
        "This camera has an ",
        code("roi"),
        " in florada.toml, which overrides a drawn region. Take that line out to use yours.",
      ),
    canvas,
    hint(
      "Click the corners of the foliage to measure, leaving out sky, paths and info bars. The region holds for all of the camera's frames, and this frame becomes its reference for drift. What is not measured now is dimmed.",
    ),
  ];
}

function drawShapes(context, { left, top, scale }, shapes) {
  for (const shape of shapes) {
    const corners = shape.map(([x, y]) => [left + x * scale, top + y * scale]);
    const outline = new Path2D();
    for (const corner of corners) outline.lineTo(...corner);
    outline.closePath();
    Object.assign(context, { fillStyle: "rgb(255 255 255 / 20%)", lineJoin: "round" }).fill(
      outline,
      "evenodd",
    );
    for (const [x, y] of corners) outline.rect(x - 2, y - 2, 4, 4);
    // White on black shows on any photo.
    Object.assign(context, { strokeStyle: "black", lineWidth: 4 }).stroke(outline);
    Object.assign(context, { strokeStyle: "white", lineWidth: 2 }).stroke(outline);
  }
}
