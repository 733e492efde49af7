// Drawing a flame graph, with the elements and the classes that ../../flame.css colours.
import { fill, svg } from "../../dom.js";
import { fingerprint } from "./controls.js";

/**
 * @typedef {object} Box
 * @property {string} id The same for its stack in any range and by any measure.
 * @property {number} depth
 * @property {number} left In parts of 1, as is the width.
 * @property {number} width
 * @property {string} name
 * @property {string} place
 * @property {string} weights
 * @property {string} classes
 * @property {Box | undefined} parent The one above it.
 * @property {Box[]} children
 */

const ROW_HEIGHT = 18;
// In pixels.
const LEAST_WIDTH = 0.5;
const LEAST_EDGED_WIDTH = 3;
const LEAST_LABELLED_WIDTH = 22;

/**
 * @param {any[][]} rows As api/flame gives them: each is followed by those below it.
 * @returns {Box[]}
 */
export function readBoxes(rows) {
  /** @type {Box[]} */
  const above = [];
  const taken = new Set();
  return rows.map(([depth, left, width, name, place, weights, classes]) => {
    const parent = above[depth - 1];
    let id = fingerprint(`${parent?.id}\n${name}\n${place}`);
    if (taken.has(id)) id += `-${parent.children.length}`; // as for two functions on one line
    taken.add(id);
    above[depth] = { id, depth, left, width, name, place, weights, classes, parent, children: [] };
    parent?.children.push(above[depth]);
    return above[depth];
  });
}

/**
 * The boxes that match, in any letter case or as a /regular expression/, and their share of all. A
 * match within a match adds nothing.
 * @param {Box[]} boxes
 * @param {string} query
 * @throws {SyntaxError}
 */
export function search(boxes, query) {
  const [, source, flags] = /^\/(.+)\/(i?)$/.exec(query) ?? [];
  const pattern = source ? new RegExp(source, flags) : null;
  const part = query.toLowerCase();
  /** @param {Box} box */
  const isMatch = ({ name }) => pattern?.test(name) ?? name.toLowerCase().includes(part);
  const matches = new Set(query ? boxes.slice(1).filter(isMatch) : []);
  const covered = new Set();
  let share = 0;
  for (const box of boxes) {
    if (matches.has(box) && !covered.has(box.parent)) share += box.width;
    if (matches.has(box) || covered.has(box.parent)) covered.add(box);
  }
  return { matches, share };
}

/**
 * Fills `picture` with the boxes that are wide enough to see, or that match.
 * @param {SVGElement} picture
 * @param {Box[]} boxes
 * @param {Box} top It takes the whole width.
 * @param {Set<Box>} matches
 * @returns {Map<Box, SVGElement>}
 */
export function drawBoxes(picture, boxes, top, matches) {
  const callers = new Set();
  for (let box = top.parent; box; box = box.parent) callers.add(box);
  const within = new Set([top]);
  const room = picture.clientWidth;
  /** @type {Map<Box, SVGElement>} */
  const drawn = new Map();
  let depth = 0;
  for (const box of boxes) {
    if (box.parent && within.has(box.parent)) within.add(box);
    const isCaller = callers.has(box);
    const pixels = isCaller ? room : (room * box.width) / top.width;
    if (!isCaller && !(within.has(box) && (pixels >= LEAST_WIDTH || matches.has(box)))) continue;
    const marks = { caller: isCaller, match: matches.has(box), thin: pixels < LEAST_EDGED_WIDTH };
    const classes = Object.entries(marks).flatMap(([name, isSet]) => (isSet ? [name] : []));
    const attributes = {
      class: [box.classes, ...classes].join(" "),
      x: isCaller ? 0 : (room * (box.left - top.left)) / top.width,
      ...{
        y: box.depth * ROW_HEIGHT,
        width: Math.max(pixels, LEAST_WIDTH),
        height: ROW_HEIGHT - 1,
      },
    };
    const label = pixels >= LEAST_LABELLED_WIDTH && svg("text", { x: 4, y: 13 }, box.name);
    drawn.set(box, svg("svg", attributes, svg("rect", { width: "100%", height: "100%" }), label));
    depth = Math.max(depth, box.depth);
  }
  picture.setAttribute("height", String((depth + 1) * ROW_HEIGHT));
  fill(picture, [...drawn.values()]);
  return drawn;
}
