// A filter is a line of conditions, each as --where takes it: name=read duration_ns>1ms

const TERM = /(?:([^\s=!<>~"']+)\s*([=!<>~]+)\s*)?(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|(\S+))/gs;
/** The columns in which a word on its own is sought, the likeliest first. */
const NAMING_COLUMNS = "function file name path comm module disk finding".split(" ");

/** @typedef {{column?: string, op?: string, value: string}} Term A word has only a value. */

/**
 * @param {string} text
 * @returns {Term[]}
 */
export function parseFilter(text) {
  return [...text.matchAll(TERM)]
    .filter(([whole]) => whole.toLowerCase() !== "and")
    .map(([, column, op, double, single, bare]) => {
      return { column, op, value: double?.replace(/\\(["\\])/g, "$1") ?? single ?? bare };
    });
}

/** @param {Term[]} terms */
export function spellFilter(terms) {
  const spelt = terms.map(({ column = "", op = "", value }) => {
    const isPlain = /^[^\s"'=!<>~][^\s"']*$/.test(value);
    return column + op + (isPlain ? value : `"${value.replace(/["\\]/g, "\\$&")}"`);
  });
  return spelt.join(" ");
}

/** As the server takes it. @param {Term} term */
export function conditionOf({ column, op, value }) {
  return column ? `${column}${op}"${value}"` : value;
}

/**
 * Makes a condition of each word: that the column which names a row contains it.
 * @param {string} text
 * @param {string[]} columns
 */
export function completeFilter(text, columns) {
  const column = NAMING_COLUMNS.find((name) => columns.includes(name));
  const terms = parseFilter(text).map((term) => {
    if (term.column || !column || /[=!<>~]/.test(term.value)) return term;
    return { column, op: "~", value: /[*?]/.test(term.value) ? term.value : `*${term.value}*` };
  });
  return spellFilter(terms);
}

/**
 * The conditions that a row shares with others. An empty cell meets none, and so gives none.
 * @param {Record<string, any>} record
 * @param {string[]} columns
 * @returns {Term[]}
 */
export function termsFrom(record, columns) {
  const known = columns.filter((column) => (record[column] ?? null) !== null);
  return known.map((column) => ({ column, op: "=", value: String(record[column]) }));
}
