// What `tracemill report` says. A finding links to its place in time, and to the panel that does
// what its command would.
import { isAbort, latestOnly, recordsOf } from "../api.js";
import { el, errorBox, fill } from "../dom.js";
import { panels } from "./index.js";
import { parseFilter } from "./parts/filter.js";
import { placeLead, placeOf, tableLead, whyLead } from "./parts/leads.js";

/**
 * @typedef {import("../app.js").Context} Context
 * @typedef {Record<string, any>} Finding A row of the table `overview`.
 * @typedef {{label: string, patch: Partial<import("../state.js").State>}} Lead
 */

export const id = "overview";
export const title = "Overview";
export const available = () => true;

/**
 * A finding about a thread that has no time of its own covers what the overview does.
 * @param {Finding} finding
 * @param {Context} context
 */
function placeOfFinding(finding, { source, state }) {
  const [start, end] = state.get().range ?? [0, source.duration];
  return placeOf(source, finding) ?? (finding.tid ? { tid: finding.tid, start, end } : null);
}

/**
 * What does in the page as `command` would.
 * @param {string} command
 * @returns {Lead | undefined}
 */
function commandLead(command) {
  const [verb, name] = command.split(" ");
  /** @param {string} flag */
  const valueOf = (flag) => command.match(`--${flag} ('.*?'|\\S+)`)?.[1].replaceAll("'", "") ?? null;
  /** @param {string} table */
  const toTable = (table) => {
    const usual = tableLead(table, parseFilter(valueOf("where") ?? ""), valueOf("sort"));
    const patch = { ...usual, table_by: valueOf("by"), measure: valueOf("measure") };
    return { label: table, patch };
  };
  return {
    report: toTable(name),
    top: toTable("top"),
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
  const place = placeOfFinding(finding, context);
  const why = place && finding.time_ns !== null && whyLead(source, place);
  const leads = [why && { label: "why", patch: why }, commandLead(finding.command ?? "")];
  const links = leads.map((lead) => {
    const panel = lead && panels.find(({ id }) => id === lead.patch.panel);
    return panel && panel.available(source) && el("a", state.link(lead.patch), lead.label);
  });
  const shown = place && placeLead(source, place);
  const text = shown
    ? el("a", { ...state.link(shown), title: "Show it on the timeline" }, finding.finding)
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
