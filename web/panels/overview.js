// What `tracemill report` says. A finding links to its place in time, and to the panel that does
// what its command would.
import { isAbort, latestOnly, recordsOf } from "../api.js";
import { el, errorBox, fill } from "../dom.js";
import { timeOf } from "../format.js";
import { panels } from "./index.js";

/**
 * @typedef {import("../app.js").Context} Context
 * @typedef {Record<string, any>} Finding A row of the table `overview`.
 * @typedef {{label: string, patch: Partial<import("../state.js").State>}} Lead
 */

export const id = "overview";
export const title = "Overview";
export const available = () => true;

/** On each side of a finding, in lengths of it. */
const MARGIN = 0.5;

/**
 * @param {Finding} finding
 * @param {Context} context
 */
function placeOf({ time_ns, end_ns, tid, cpu }, { source, state }) {
  if (!source.has_timeline || (time_ns === null && tid === null)) return null;
  const [start, end] =
    time_ns === null
      ? (state.get().range ?? [0, source.duration])
      : [timeOf(time_ns, source.origin), timeOf(end_ns, source.origin)];
  const margin = Math.ceil(MARGIN * (end - start)) + 1;
  /** @type {[number, number]} */
  const view = [Math.max(start - margin, 0), Math.min(end + margin, source.duration + 1)];
  return { view, focus: { tid: tid ?? undefined, cpu: cpu ?? undefined, start, end } };
}

/**
 * @param {string} name
 * @param {string} command
 * @returns {Lead}
 */
function tableLead(name, command) {
  /** @param {string} flag */
  const valueOf = (flag) => command.match(`--${flag} '?([^' ]+)`)?.[1] ?? null;
  const [table_sort, table_by, table_where] = ["sort", "by", "where"].map(valueOf);
  return { label: name, patch: { panel: "tables", table: name, table_sort, table_by, table_where } };
}

/**
 * @param {string | null} command
 * @returns {Lead | undefined}
 */
function commandLead(command) {
  if (!command) return undefined;
  const [verb, table] = command.split(" ");
  return {
    report: tableLead(table, command),
    top: tableLead("top", command),
    events: { label: "events", patch: { panel: "events" } },
    export: { label: "flame graph", patch: { panel: "flame" } },
    why: { label: "why", patch: { panel: "why", why: null } },
  }[verb];
}

/**
 * @param {Finding} finding
 * @param {Context} context
 */
function describe(finding, context) {
  const { source, state } = context;
  const place = placeOf(finding, context);
  const leads = [commandLead(finding.command)];
  const hasPaths = source.tables.some(({ name }) => name === "critical-path");
  if (hasPaths && place && finding.time_ns !== null && finding.tid !== null) {
    const why = { tid: finding.tid, start: place.focus.start, end: place.focus.end };
    leads.unshift({ label: "why", patch: { ...place, why, panel: "why" } });
  }
  const links = leads.map((lead) => {
    const panel = panels.find(({ id }) => id === lead?.patch.panel);
    return lead && panel?.available(source) && el("a", state.link(lead.patch), lead.label);
  });
  const text = place
    ? el("a", { ...state.link(place), title: "Show it on the timeline" }, finding.finding)
    : el("span", {}, finding.finding);
  return el("dd", {}, text, el("span", { class: "leads" }, links));
}

/**
 * @param {Finding[]} findings
 * @param {Context} context
 */
function listOf(findings, context) {
  /** @type {Map<string, HTMLElement>} */
  const topics = new Map();
  for (const finding of findings) {
    const group = topics.get(finding.topic) ?? el("div", {}, el("dt", {}, finding.topic));
    group.append(describe(finding, context));
    topics.set(finding.topic, group);
  }
  topics.delete("State"); // it advises a command for what the timeline shows anyway
  return el("dl", { class: "findings" }, [...topics.values()]);
}

/**
 * @param {HTMLElement} element
 * @param {Context} context
 */
export function mount(element, context) {
  const renew = latestOnly();
  fill(element, el("p", { class: "message muted" }, "Reading the input…"));
  context.follow(["range"], async ({ range }) => {
    const params = { name: "overview", begin: range?.[0], end: range?.[1] };
    element.ariaBusy = "true";
    try {
      const table = await context.api.get("table", params, { signal: renew() });
      fill(element, listOf(recordsOf(table), context));
    } catch (error) {
      if (isAbort(error)) return;
      fill(element, errorBox(error));
    }
    element.ariaBusy = null;
  });
}
