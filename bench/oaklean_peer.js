// Oaklean's attribution of a saved profile: node oaklean_peer.js PROJECT PROFILE OUT [ENERGY]
// Its profiler does the same when a program ends, but takes the scripts from the inspector.
"use strict";

process.env.OAKLEAN_DISABLE_REGISTRY = "1"; // or it uploads reports

const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const { fileURLToPath } = require("node:url");

const [project, profilePath, out, energyPath] = process.argv.slice(2);
const oaklean = createRequire(`${project}/`)("@oaklean/profiler-core");
const root = new oaklean.UnifiedPath(project);

// JSON.parse is faster than the streaming parser that Oaklean loads profiles with.
const profile = JSON.parse(readFileSync(profilePath, "utf8"));
const resources = new oaklean.ExternalResourceHelper(root);
for (const { callFrame: frame } of profile.nodes) {
  // As its profiler does.
  frame.lineNumber++;
  frame.columnNumber++;
  if (frame.url.startsWith("file:") && !resources.fileInfoPerScriptID.has(frame.scriptId)) {
    const sourceCode = readFileSync(fileURLToPath(frame.url), "utf8");
    resources.fileInfoPerScriptID.set(frame.scriptId, { sourceCode });
  }
}
profile.timeDeltas = profile.timeDeltas.map((delta) => Math.max(delta, 0));

const details = {
  highResolutionBeginTime: `${profile.startTime}000`,
  languageInformation: { name: "node", version: process.versions.node },
};
const metaData = { projectID: "00000000-0000-4000-8000-000000000000" };
const report = new oaklean.ProjectReport(details, 0, metaData, undefined, null);
report.relativeRootDir = new oaklean.UnifiedPath(".");
const energy =
  energyPath && oaklean.MetricsDataCollection.loadFromFile(new oaklean.UnifiedPath(energyPath));
report
  .insertCPUProfile(root, profile, resources, energy)
  .then(() => report.storeToFile(new oaklean.UnifiedPath(out), "bin"));
