// What the timeline's routes give.

/**
 * @typedef {object} Row
 * @property {string} id
 * @property {string} label
 * @property {"group" | "slices" | "plot"} kind
 * @property {"group" | "losses" | "cpu" | "line" | "thread" | "spans" | "plot" | "events"} type
 * @property {number} children
 * @property {number} [lanes]
 * @property {number} [tid]
 * @property {number} [cpu]
 * @property {string} [unit]
 * @property {boolean} [open] It is a group that is useful at first sight.
 * @property {string[]} [path] The ids of its ancestors, if it was asked for by itself.
 * @property {number[]} [place] Likewise, where it is in the tree.
 * @property {string} [note] The page's own: it follows the label.
 * @property {[action: string, title: string]} [closes] The page's own: a button that removes it.
 *
 * @typedef {object} Frame One row as it was last fetched.
 * @property {import("./view.js").Scale} scale
 * @property {string[]} names
 * @property {string[]} styles
 * @property {number[][]} losses Each is x0, x1 and a CPU.
 * @property {number[][]} [lanes] Runs of x0, x1, style, name and fill, one after another.
 * @property {number[]} [points] Runs of x0, x1, min and max.
 *
 * @typedef {object} Detail One interval.
 * @property {number} start
 * @property {number} end
 * @property {string} style
 * @property {string | null} name
 * @property {number} [tid]
 * @property {number} [cpu]
 * @property {boolean} [isCut] The page's own: only its part in the view is known.
 * @property {boolean} [canExplain] The page's own: it is a wait, a call or a span with a path.
 * @property {[label: string, text: string][]} fields
 *
 * @typedef {object} Arrow A wake-up.
 * @property {number} time
 * @property {number} end When the thread then ran.
 * @property {number} [from_tid]
 * @property {number} from_cpu
 * @property {string} from_label
 * @property {number} to_tid
 */

export {};
