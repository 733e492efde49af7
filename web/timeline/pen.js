// Drawing in CSS pixels, with every edge on a pixel of the screen.

/** @import { Palette } from "./palette.js" */

const LEAST_LABEL_WIDTH = 22;
const LEAST_LETTERS = 4;
const LABEL_MARGIN = 3;
const WIDTHS_KEPT = 4000;

export class Pen {
  /** @type {Map<string, number>} */
  #widths = new Map();
  #ratio = 1;
  /** @type {string | CanvasPattern} */
  #fill = "";
  #font = "";

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Palette} palette
   */
  constructor(canvas, palette) {
    this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.palette = palette;
  }

  /**
   * Sizes the canvas, and blanks it.
   * @param {number} width
   * @param {number} height
   */
  begin(width, height) {
    const { canvas } = this.context;
    const ratio = (this.#ratio = devicePixelRatio);
    const size = [Math.round(width * ratio), Math.round(height * ratio)];
    if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
    canvas.style.width = `${size[0] / ratio}px`;
    canvas.style.height = `${size[1] / ratio}px`;
    this.context.setTransform(ratio, 0, 0, ratio, 0, 0);
    this.context.clearRect(0, 0, width + 1, height + 1);
    this.context.textBaseline = "middle";
    this.#fill = this.#font = "";
  }

  /**
   * Runs `draw`, which then touches only a band of the canvas.
   * @param {number} top
   * @param {number} bottom
   * @param {() => void} draw
   */
  within(top, bottom, draw) {
    this.isolate(() => {
      this.context.beginPath();
      this.context.rect(0, this.#snap(top), this.context.canvas.width, this.#snap(bottom - top));
      this.context.clip();
      draw();
    });
  }

  /** Runs `draw`, which may change the context as it likes. @param {() => void} draw */
  isolate(draw) {
    this.context.save();
    draw();
    this.context.restore();
    this.#fill = this.#font = "";
  }

  /**
   * @param {string | CanvasPattern} fill
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   */
  box(fill, x, y, width, height, opacity = 1) {
    this.#use(fill);
    const left = this.#snap(x);
    const top = this.#snap(y);
    if (opacity < 1) this.context.globalAlpha = opacity;
    this.context.fillRect(left, top, this.#snap(x + width) - left, this.#snap(y + height) - top);
    if (opacity < 1) this.context.globalAlpha = 1;
  }

  /**
   * Draws a line around a box, on its outside.
   * @param {string} colour
   * @param {number} x
   * @param {number} y
   * @param {number} width
   * @param {number} height
   */
  outline(colour, x, y, width, height, weight = 1) {
    for (const top of [y - weight, y + height])
      this.box(colour, x - weight, top, width + 2 * weight, weight);
    for (const left of [x - weight, x + width]) this.box(colour, left, y, weight, height);
  }

  /**
   * @param {string} text
   * @param {number} size
   */
  measure(text, size) {
    const font = `${size}px ${this.palette.font}`;
    if (font !== this.#font) this.context.font = this.#font = font;
    const key = `${size} ${text}`;
    if (this.#widths.size > WIDTHS_KEPT) this.#widths.clear();
    const width = this.#widths.get(key) ?? this.context.measureText(text).width;
    this.#widths.set(key, width);
    return width;
  }

  /**
   * Writes as much of `text` as fits between two sides.
   * @param {string} text
   * @param {string} colour
   * @param {number} left
   * @param {number} right
   * @param {number} middle
   */
  label(text, colour, left, right, middle, size = 11) {
    if (!text || right - left < LEAST_LABEL_WIDTH) return;
    const room = right - left - 2 * LABEL_MARGIN;
    let shown = text;
    for (let count = text.length, width; (width = this.measure(shown, size)) > room;) {
      count = Math.min(count - 1, Math.floor((count * room) / width));
      if (count < LEAST_LETTERS) return;
      shown = `${text.slice(0, count)}…`;
    }
    this.#use(colour);
    this.context.fillText(shown, left + LABEL_MARGIN, this.#snap(middle + 0.5));
  }

  /**
   * Labels a slice, and takes away any texture behind the letters.
   * @param {string} text
   * @param {import("./palette.js").Paint} paint
   * @param {[left: number, right: number]} sides Those in sight.
   * @param {number} top
   * @param {number} height
   */
  caption(text, { fill, ground, isQuiet }, [left, right], top, height) {
    const size = height < 13 ? 10 : 11;
    if (fill !== ground && right - left >= LEAST_LABEL_WIDTH) {
      const width = this.measure(text, size) + 2 * LABEL_MARGIN;
      if (width >= right - left) return;
      this.box(ground, left, top, width, height);
    }
    const colour = isQuiet ? this.palette.text : this.palette.onFill;
    this.label(text, colour, left, right, top + height / 2, size);
  }

  /**
   * Writes `text` on a plate of its own, which is moved as need be to stay on the canvas.
   * @param {string} text
   * @param {{colour: string, ground: string, opacity?: number}} colours
   * @param {number} left
   * @param {number} middle
   * @returns {number} Where it ends.
   */
  tag(text, { colour, ground, opacity }, left, middle, size = 11) {
    const width = Math.ceil(this.measure(text, size)) + 2 * LABEL_MARGIN;
    const last = this.context.canvas.width / this.#ratio - width;
    const x = Math.round(Math.max(0, Math.min(last, left)));
    this.box(ground, x, middle - size / 2 - 1.5, width, size + 3, opacity);
    this.label(text, colour, x, Infinity, middle, size);
    return x + width;
  }

  /** @param {number} length */
  #snap(length) {
    return Math.round(length * this.#ratio) / this.#ratio;
  }

  /** Setting a style costs more than drawing with it. @param {string | CanvasPattern} fill */
  #use(fill) {
    if (fill !== this.#fill) this.context.fillStyle = this.#fill = fill;
  }
}
