// Where a frame stands in its day.

import { clock } from "florada/format";

/** Its slot, or its hour if it was taken between slots. */
export const slotOf = (frame) =>
  frame.slot ? clock(frame.slot) : `${frame.local_time.slice(0, 2)}:00`;

const secondsOf = (frame) => Date.parse(`1970-01-01T${frame.local_time}Z`) / 1000;

/** The frame nearest in time of day, on the next (1) or previous (-1) day that has frames. */
export function adjacentDay(frames, frame, direction) {
  const days = [...new Set(frames.map((each) => each.local_date))];
  const day = days[days.indexOf(frame.local_date) + direction];
  const distance = (each) => Math.abs(secondsOf(each) - secondsOf(frame));
  return frames
    .filter((each) => each.local_date === day)
    .sort((a, b) => distance(a) - distance(b))[0];
}

/** The frame that the address names: by its id, by its day, or else the latest day's. */
export function chosenFrame(frames, { frame, day }) {
  const typical = frames.filter((each) => each.typical);
  return (
    frames.find((each) => String(each.frame_id) === frame) ??
    typical.find((each) => each.local_date >= day) ??
    typical.at(-1)
  );
}
