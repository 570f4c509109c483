// A photo that can be zoomed and moved, for a tool to draw on.
//
// A tool has `draw(context, view)`, `press(point)` and perhaps `drag(point)`.
// A point is [x, y] in the photo's pixels, and `view` says where the photo lies on the canvas.

import { button, element } from "florada/dom";

const MAX_ZOOM = 24;

export function stage(photo, tool, signal) {
  const canvas = element("canvas", { className: "stage", ariaLabel: "The frame being labelled" });
  canvas.style.setProperty("--aspect", photo.naturalWidth / photo.naturalHeight);
  const context = canvas.getContext("2d", { willReadFrequently: true });
  let [zoom, left, top] = [1, 0, 0];
  let gesture, waiting;

  const scale = () => (zoom * canvas.width) / photo.naturalWidth;
  const pointAt = ({ offsetX, offsetY }) => [(offsetX - left) / scale(), (offsetY - top) / scale()];

  function redraw() {
    waiting ??= requestAnimationFrame(() => {
      waiting = null;
      if (!canvas.width) return;
      context.drawImage(
        photo,
        left,
        top,
        scale() * photo.naturalWidth,
        scale() * photo.naturalHeight,
      );
      tool.draw(context, { left, top, scale: scale() });
    });
  }

  function moveTo(x, y) {
    left = Math.min(0, Math.max(canvas.width * (1 - zoom), x));
    top = Math.min(0, Math.max(canvas.height * (1 - zoom), y));
    redraw();
  }

  function zoomBy(factor, x = canvas.width / 2, y = canvas.height / 2) {
    const before = zoom;
    zoom = Math.min(MAX_ZOOM, Math.max(1, zoom * factor));
    moveTo(x - ((x - left) * zoom) / before, y - ((y - top) * zoom) / before);
  }

  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    gesture =
      event.button || event.shiftKey ? { x: event.offsetX - left, y: event.offsetY - top } : tool;
    if (gesture === tool) tool.press(pointAt(event));
  };
  canvas.onpointermove = (event) => {
    if (gesture === tool) tool.drag?.(pointAt(event));
    else if (gesture) moveTo(event.offsetX - gesture.x, event.offsetY - gesture.y);
  };
  canvas.onlostpointercapture = () => (gesture = null);
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / 400), event.offsetX, event.offsetY);
  };

  const resizing = new ResizeObserver(() => {
    [canvas.width, canvas.height] = [canvas.clientWidth, canvas.clientHeight];
    moveTo(left, top);
  });
  resizing.observe(canvas);
  signal.addEventListener("abort", () => resizing.disconnect());

  const nudge = (right, down) => () =>
    moveTo(left - (right * canvas.width) / 4, top - (down * canvas.height) / 4);
  const [closer, further, whole] = [1.5, 1 / 1.5, 0].map((factor) => () => zoomBy(factor));
  return {
    canvas,
    redraw,
    buttons: [
      button("−", further, { ariaLabel: "Zoom out" }),
      button("+", closer, { ariaLabel: "Zoom in" }),
      button("Fit", whole),
    ],
    keys: {
      "+": closer,
      "=": closer,
      "-": further,
      0: whole,
      ArrowLeft: nudge(-1, 0),
      ArrowRight: nudge(1, 0),
      ArrowUp: nudge(0, -1),
      ArrowDown: nudge(0, 1),
    },
  };
}
