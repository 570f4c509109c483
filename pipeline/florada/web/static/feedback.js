// A line that says how a change went.

import { element } from "florada/dom";

export function feedback() {
  const line = element("p", { role: "status" });

  function say(text, className = "hint") {
    Object.assign(line, { textContent: text, className });
  }

  /** A handler that runs `change`, and shows the text that it returns or why it failed. */
  const reporting = (change) => async () => {
    say("Saving…");
    try {
      say(await change(), "done");
    } catch (error) {
      say(error.message, "notice");
    }
  };
  return { line, say, reporting };
}
