// The page: its tabs, the choice of site and season, and which view the address asks for.

import { current, go, mirror, to } from "florada/address";
import { get } from "florada/api";
import { compareView } from "florada/compare";
import { card, choice, code, element, fill, hint, link, row } from "florada/dom";
import { frameView } from "florada/frame";
import { healthView } from "florada/health";
import { labelView } from "florada/label";
import { panel } from "florada/panel";
import { seasonView } from "florada/season";

const VIEWS = {
  Season: seasonView,
  Frame: frameView,
  Compare: compareView,
  Health: healthView,
  Label: labelView,
};

const header = document.querySelector("header");
const main = panel(hint("Loading…"));
document.querySelector("main").append(main.element);

function show() {
  mirror();
  main.show((signal) => view(current(), signal));
}

async function view(asked, signal) {
  const { sites, can_write: canWrite } = await get("sites");
  signal.throwIfAborted();
  const tab = Object.keys(VIEWS).find((name) => name.toLowerCase() === asked.tab) ?? "Season";
  const site =
    sites.find((each) => each.site === asked.site) ??
    sites.find((each) => each.seasons.length) ??
    sites[0];
  const season =
    site?.seasons.find((each) => String(each.season) === asked.season) ?? site?.seasons.at(-1);
  fill(header, tabs(tab), tab !== "Health" && site && choices(sites, site, season));
  if (tab === "Health" && site) return healthView();
  if (!season) return firstSteps(site);
  const { cameras } = site;
  const { camera } = cameras.find((each) => each.camera === asked.camera) ?? cameras[0];
  const span = { site: site.site, first: season.first, last: season.last };
  return VIEWS[tab]({
    site: site.site,
    seasons: site.seasons,
    cameras,
    camera,
    span,
    asked,
    canWrite,
    signal,
  });
}

function tabs(chosen) {
  const tab = (name) => {
    // The address is made late, as stepping through frames changes it.
    const address = () => to({ tab: name.toLowerCase() });
    const refresh = ({ target }) => (target.href = address());
    return link(name, address(), {
      ariaCurrent: name === chosen ? "page" : null,
      onclick: refresh,
      onpointerdown: refresh,
    });
  };
  return element("nav", {}, Object.keys(VIEWS).map(tab));
}

function choices(sites, site, season) {
  const reset = { frame: null, day: null, event: null };
  const [names, years] = [sites.map((each) => each.site), site.seasons.map((each) => each.season)];
  return row(
    choice("Site", names, site.site, (name) =>
      go(to({ ...reset, site: name, season: null, camera: null })),
    ),
    season && choice("Season", years, season.season, (year) => go(to({ ...reset, season: year }))),
  );
}

function firstSteps(site) {
  const steps = [
    !site?.cameras.length && [
      "Add a camera to ",
      code("florada.toml"),
      ", or let ",
      code("florada init PHOTOS"),
      " find the cameras in a folder. Then run ",
      code("florada up"),
      ".",
    ],
    [
      "Measure the photos that you have: ",
      code("florada backfill"),
      ". New ones are measured at each shooting time.",
    ],
    ["If nothing comes, ", code("florada check"), " and the Health tab tell why."],
    ["To look around first, run ", code("florada demo"), " in an empty folder."],
  ];
  return card(
    "No frames yet",
    element(
      "ol",
      {},
      steps.map((step) => step && element("li", {}, step)),
    ),
  );
}

addEventListener("hashchange", show);
show();
