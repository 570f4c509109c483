// A label in the making: which superpixels are flower, how to flip them, and how they look.

// As in the overlay of a frame, which vision/overlay.py draws.
const TINT = [0, 114, 255];
const OUTLINE = [255, 230, 0];
const GRID = [255, 255, 255];
const SMALLEST_GRID = 9; // Screen pixels across a superpixel. A finer grid would hide the photo.

export class Brush {
  shown = true;
  onchange = () => {};
  #undone = [];
  #strokes = [];

  /** `numbers` holds each pixel's superpixel, row by row. `flowers` are superpixels' numbers. */
  constructor({ width, height, count, flowers }, numbers) {
    Object.assign(this, { width, height, numbers, isFlower: new Uint8Array(count) });
    for (const number of flowers) this.isFlower[number] = 1;
  }

  get flowers() {
    return [...this.isFlower.keys()].filter((number) => this.isFlower[number]);
  }

  /** Flip a superpixel. Dragging on gives others the same value. */
  press(point) {
    this.#begin(1 - this.isFlower[this.#numberAt(...point)]);
    this.last = point;
    this.drag(point);
  }

  drag([x, y]) {
    // A quick hand reports points that lie several superpixels apart.
    const [fromX, fromY] = this.last;
    const steps = Math.ceil(Math.hypot(x - fromX, y - fromY)) || 1;
    for (let step = 0; step <= steps; step++) {
      this.#paint(
        this.#numberAt(fromX + ((x - fromX) * step) / steps, fromY + ((y - fromY) * step) / steps),
      );
    }
    this.last = [x, y];
    this.onchange();
  }

  clear() {
    this.#begin(0);
    for (const number of this.flowers) this.#paint(number);
    this.onchange();
  }

  undo = () => this.#flipBack(this.#strokes, this.#undone);
  redo = () => this.#flipBack(this.#undone, this.#strokes);

  draw(context, { left, top, scale }) {
    if (!this.shown) return;
    const { width, height } = context.canvas;
    const picture = context.getImageData(0, 0, width, height);
    const blend = (at, colour, share) => {
      for (let channel = 0; channel < 3; channel++) {
        picture.data[at + channel] += (colour[channel] - picture.data[at + channel]) * share;
      }
    };
    const grid = scale * Math.sqrt(this.numbers.length / this.isFlower.length) >= SMALLEST_GRID;
    const above = new Uint16Array(width);
    for (let y = 0; y < height; y++) {
      for (let x = 0; x < width; x++) {
        const here = this.#numberAt((x + 0.5 - left) / scale, (y + 0.5 - top) / scale);
        const [before, over] = [x ? above[x - 1] : here, y ? above[x] : here];
        const flower = this.isFlower[here];
        const at = 4 * (y * width + x);
        if (flower !== this.isFlower[before] || flower !== this.isFlower[over])
          blend(at, OUTLINE, 1);
        else if (grid && (here !== before || here !== over)) blend(at, GRID, 0.22);
        else if (flower) blend(at, TINT, 0.4);
        above[x] = here;
      }
    }
    context.putImageData(picture, 0, 0);
  }

  #numberAt(x, y) {
    const column = Math.min(this.width - 1, Math.max(0, Math.floor(x)));
    const line = Math.min(this.height - 1, Math.max(0, Math.floor(y)));
    return this.numbers[line * this.width + column];
  }

  #begin(value) {
    this.value = value;
    this.#strokes.push([]);
    this.#undone = [];
  }

  #paint(number) {
    if (this.isFlower[number] === this.value) return;
    this.isFlower[number] = this.value;
    this.#strokes.at(-1)?.push(number);
  }

  #flipBack(from, to) {
    if (!from.length) return;
    to.push(from.pop());
    for (const number of to.at(-1)) this.isFlower[number] ^= 1;
    this.onchange();
  }
}
