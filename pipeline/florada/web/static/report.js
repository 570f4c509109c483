// The report's charts, from the data written beside each place for them.

import { STRIPS, dailyChart } from "florada/daily-chart";
import { card } from "florada/dom";
import { heatMap } from "florada/heat-map";

for (const place of document.querySelectorAll(".charts")) {
  const { season, series, camera, frames } = JSON.parse(place.querySelector("script").textContent);
  const starts = [...series.keys()].filter((index) => index % STRIPS === 0);
  place.append(
    card(
      "Daily coverage",
      starts.map((start) => dailyChart(season, series.slice(start, start + STRIPS))),
    ),
    card(`Every frame of ${camera}`, heatMap(season, frames)),
  );
}
