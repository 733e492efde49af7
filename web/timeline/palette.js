// How each state looks. States differ in height or texture as well as in colour.
import { themeValue } from "../dom.js";

/**
 * @typedef {object} Look
 * @property {string} colour A property of theme.css.
 * @property {number} [height] The part of its lane that it fills, if not all.
 * @property {keyof TEXTURES} [texture]
 * @property {string} [ink] Of the texture, if not the background.
 * @property {boolean} [isQuiet] It has no label, and is little noticed.
 *
 * @typedef {object} Paint
 * @property {string | CanvasPattern} fill
 * @property {string} ground The fill without its texture.
 * @property {string} thin For a slice that is too narrow to show a texture, which is slow to draw.
 * @property {number} height
 * @property {boolean} isQuiet
 */

/** Names have softer colours than states, in this many hues and two lightnesses. */
const HUE_COUNT = 13;
const TILE = 6;
/** The marks of a tile, each as x, y, width and height. */
const TEXTURES = {
  dots: [
    [1, 1, 1, 1],
    [4, 4, 1, 1],
  ],
  bars: [
    [0, 0, 1, TILE],
    [3, 0, 1, TILE],
  ],
  rules: [
    [0, 0, TILE, 1],
    [0, 3, TILE, 1],
  ],
  grid: [
    [0, 0, TILE, 1],
    [0, 1, 1, TILE - 1],
  ],
  hatch: Array.from({ length: TILE }, (_, i) => [i, TILE - 1 - i, 1, 1]),
};

/** @type {Record<string, Look>} */
const LOOKS = {
  user: { colour: "--state-user" },
  syscall: { colour: "--state-syscall", texture: "dots" },
  runnable: { colour: "--state-runnable", height: 0.6 },
  blocked: { colour: "--state-blocked", height: 0.3, isQuiet: true },
  interrupted: { colour: "--state-interrupted", texture: "bars" },
  irq: { colour: "--state-irq" },
  softirq: { colour: "--state-softirq", texture: "rules", ink: "--on-fill" },
  unknown: { colour: "--state-unknown", texture: "grid", height: 0.6, isQuiet: true },
  lost: { colour: "--loss", height: 0.4 },
  call: { colour: "--state-syscall" },
  // Those that only a critical path has.
  running: { colour: "--state-user" },
  timer: { colour: "--series-7" },
  disk: { colour: "--series-5" },
  network: { colour: "--series-4" },
  interrupt: { colour: "--state-interrupted" },
};

/** FNV-1a. @param {string} name */
function hash(name) {
  let value = 0x811c9dc5;
  for (let i = 0; i < name.length; i++) value = Math.imul(value ^ name.charCodeAt(i), 0x01000193);
  return value >>> 0;
}

/**
 * @param {keyof TEXTURES} texture
 * @param {string} ground
 * @param {string} ink
 * @param {number} opacity Of the ink.
 */
function weave(texture, ground, ink, opacity) {
  const zoom = Math.ceil(devicePixelRatio);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(TILE * zoom, TILE * zoom).getContext("2d")
  );
  pen.scale(zoom, zoom);
  pen.fillStyle = ground;
  pen.fillRect(0, 0, TILE, TILE);
  pen.fillStyle = ink;
  pen.globalAlpha = opacity;
  for (const [x, y, width, height] of TEXTURES[texture]) pen.fillRect(x, y, width, height);
  const pattern = /** @type {CanvasPattern} */ (pen.createPattern(pen.canvas, "repeat"));
  pattern.setTransform(new DOMMatrix().scale(1 / zoom));
  return pattern;
}

/** The paints of the present theme and screen. */
export class Palette {
  font = themeValue("--font");
  background = themeValue("--background");
  surface = themeValue("--surface");
  border = themeValue("--border");
  grid = themeValue("--grid");
  text = themeValue("--text");
  muted = themeValue("--muted");
  accent = themeValue("--accent");
  selection = themeValue("--selection");
  path = themeValue("--path");
  onFill = themeValue("--on-fill");
  plot = themeValue("--series-0");
  loss = themeValue("--loss");
  hatch = weave("hatch", "transparent", this.loss, 0.5);

  /** @type {Paint[]} */
  #named = Array.from({ length: 2 * HUE_COUNT }, (_, i) => {
    const lightness = Number(themeValue("--name-lightness")) - (i % 2) * 0.08;
    const fill = `oklch(${lightness} 0.085 ${(360 * (i % HUE_COUNT)) / HUE_COUNT})`;
    return { fill, ground: fill, thin: fill, height: 1, isQuiet: false };
  });
  #states = new Map(Object.entries(LOOKS).map(([style, look]) => [style, this.#mix(look)]));

  /**
   * @param {string} style
   * @param {string} name Chooses the colour if the style has none.
   */
  paint(style, name = "") {
    return this.#states.get(style) ?? this.#named[hash(name) % this.#named.length];
  }

  /**
   * @param {Look} look
   * @returns {Paint}
   */
  #mix({ colour, texture, ink, height = 1, isQuiet = false }) {
    const ground = themeValue(colour);
    const fill = texture ? weave(texture, ground, themeValue(ink ?? "--background"), 0.45) : ground;
    const thin = ink ? `color-mix(in srgb, ${ground} 80%, ${themeValue(ink)})` : ground;
    return { fill, ground, thin, height, isQuiet };
  }
}
