// The Label view: three tools on one frame, and the frames most worth labelling.

import { note, to } from "florada/address";
import { get } from "florada/api";
import { daysTool } from "florada/days-tool";
import { card, code, element, hint, link, notice } from "florada/dom";
import { flowersTool } from "florada/flowers-tool";
import { angle, percent } from "florada/format";
import { cameraChoice, moment } from "florada/frame";
import { panel } from "florada/panel";
import { regionTool } from "florada/region-tool";
import { chosenFrame } from "florada/slots";

const TOOLS = {
  flowers: { title: "Flowers", open: flowersTool, waiting: "Cutting the frame into superpixels…" },
  region: { title: "Region", open: regionTool, waiting: "Loading…" },
  days: { title: "Flower-free days", open: daysTool, waiting: "Loading…" },
};

export async function labelView({ site, seasons, cameras, camera, span, asked, canWrite, signal }) {
  const tool = Object.hasOwn(TOOLS, asked.tool) ? asked.tool : "flowers";
  const frames = await get("frames", { ...span, camera });
  signal.throwIfAborted();
  const frame = chosenFrame(frames, asked);
  const chooser = cameraChoice(cameras, camera, () => frame?.local_date);
  if (!frame) return card(["No frames", chooser], hint("This camera has none in this season."));
  note({ camera, frame: frame.frame_id, day: null });

  const [work, suggested] = [panel(hint(TOOLS[tool].waiting)), panel()];
  const suggest = () => suggested.show(() => suggestions(site, seasons, frame));
  work.show(() => TOOLS[tool].open({ site, camera, frame, canWrite, signal, onsaved: suggest }));
  if (tool === "flowers") suggest();

  const links = Object.entries(TOOLS).map(([name, { title }]) =>
    link(title, to({ tool: name }), { ariaCurrent: name === tool ? "page" : null }),
  );
  return card(
    [moment(frame), chooser, element("nav", {}, links)],
    !canWrite && notice("Your Airflow role can only look. Saving takes the role User or above."),
    element(
      "div",
      { className: tool === "flowers" ? "beside" : "" },
      work.element,
      suggested.element,
    ),
  );
}

async function suggestions(site, seasons, shown) {
  const entry = (frame) => {
    const { season } = seasons.find((each) => frame.local_date <= each.last) ?? seasons.at(-1);
    const kind = `${angle(frame.depression)}, ${frame.lighting}, ${percent(frame.coverage)}, ${frame.flowering ? "in an event" : "no event"}`;
    const text = element(
      "span",
      {},
      `${frame.camera}, ${moment(frame)}`,
      element("small", {}, kind),
    );
    const address = to({ season, camera: frame.camera, frame: frame.frame_id });
    return link(text, address, { ariaCurrent: frame.frame_id === shown.frame_id ? "true" : null });
  };
  return [
    element("h3", {}, "Worth labelling"),
    element("div", { className: "list" }, (await get("suggestions", { site })).map(entry)),
    hint(
      code("florada train"),
      " learns from the labels, and ",
      code("florada labels DIR"),
      " exports them.",
    ),
  ];
}
