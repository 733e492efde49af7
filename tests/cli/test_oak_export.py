"""Writing Oaklean's reports."""

import json
import os
import tarfile

from energy_logs import START_MS, EnergyCase, collection, cpuprofile
from json_profiles import node, root
from oak_report import (
    DETAILS,
    MAIN,
    PROJECT,
    SMALL,
    SUFFIXES,
    Function,
    Name,
    Node,
    OakCase,
    as_json,
    cost,
    from_json,
    with_energy,
)
from program import ROOT

FORMATS = ("oak", "oak-json")


def speedscope(frames, stacks, weights, unit="microseconds"):
    profile = {"type": "sampled", "unit": unit, "samples": stacks, "weights": weights}
    return json.dumps(
        {
            "$schema": "https://www.speedscope.app/file-format-schema.json",
            "shared": {"frames": [{"name": name} for name in frames]},
            "profiles": [profile | {"name": "t", "startValue": 0, "endValue": sum(weights)}],
        }
    )


class OfARecordedRun(OakCase):
    def setUp(self):
        super().setUp()
        with tarfile.open(ROOT / "examples" / "callbacks.tar.xz") as archive:
            archive.extractall(self.folder)
        self.profile = (
            *("callbacks/profile.cpuprofile", "--energy", "callbacks/metrics.mcollection"),
            *("--project", "callbacks", "--path-map", "/srv/app/callbacks=callbacks"),
        )

    def table(self, name, *args):
        rows = self.rows("report", name, *args)
        return [row | {"compensated": None, "callbacks": None} for row in rows]

    def test_the_report_gives_the_tables_of_the_profile(self):
        for form in FORMATS:
            path = self.save(self.export(form, *self.profile))
            self.assertEqual(self.warnings(path), "")
            for measure in SUFFIXES:
                for name in ("attribution", "references"):
                    with self.subTest(form=form, measure=measure, table=name):
                        self.assertEqual(
                            self.table(name, path, "--measure", measure),
                            self.table(name, *self.profile, "--measure", measure),
                        )

    def test_each_node_is_the_sum_of_its_references(self):
        for node_ in from_json(self.exported(*self.profile)).values():
            parts = node_.values.get("selfCPUTime", 0)
            for kind, share in ("intern",) * 2, ("extern",) * 2, ("lang_internal", "langInternal"):
                calls = [values for key, values in node_.references.items() if key[0] == kind]
                total = sum(values.get("aggregatedCPUTime", 0) for values in calls)
                self.assertEqual(node_.values.get(share + "CPUTime", 0), total)
                parts += total
            self.assertEqual(node_.values.get("aggregatedCPUTime", 0), parts)

    def test_each_callee_lies_where_oaklean_looks_for_it(self):
        report = from_json(self.exported(*self.profile))
        for (packages, _), node_ in report.items():
            for _, callee in node_.references:
                is_here = callee.module in ("{node}", packages[-1] if packages else "{self}")
                place = packages if is_here else (*packages, callee.module)
                self.assertIn(Function(place, callee), report)

    def test_what_it_says_of_itself(self):
        (self.folder / "callbacks" / "profiles").mkdir()
        self.export("oak-json", *self.profile, "-o", "callbacks/profiles/r.oak")
        top = json.loads((self.folder / "callbacks/profiles/r.oak").read_text())
        settings = json.loads((self.folder / "callbacks/.oaklean").read_text())
        self.assertEqual(
            top["projectMetaData"]["projectID"], settings["projectOptions"]["identifier"]
        )
        self.assertEqual((top["reportVersion"], top["relativeRootDir"]), ("0.1.5", ".."))
        self.assertEqual(top["headlessSensorValues"]["langInternalCPUTime"], 106514)
        # Oaklean's merge needs these.
        details = top["executionDetails"]
        self.assertRegex(details["languageInformation"]["version"], r"^\d+\.\d+\.\d+")
        self.assertEqual(details["systemInformation"]["cpu"], {"cache": {}})
        self.assertEqual(
            self.exported("callbacks/profiles/r.oak")["relativeRootDir"], "./callbacks"
        )


class OfSamples(EnergyCase):
    def test_runs_merge_before_or_after_the_export_and_keep_unattributed_energy(self):
        self.write(cpuprofile(("b", 100), start_ms=9000), "q")
        runs = [
            ("p", "--energy", self.log(collection((400, 8000, 0)), "p.log")),
            ("q", "--energy", self.log(collection((200, 2000, 0), start_ms=9000), "q.log")),
        ]
        expected = {"{a}": 3, "{b}": 2, "unattributed": 5, "{(root)}": 0}
        for run, form in zip(runs, FORMATS, strict=True):
            self.export(form, *run, "-o", run[0] + ".oak")
        self.export("oak", "p.oak", "--with", "q.oak", "-o", "after.oak")
        self.export("oak", *runs[0], "--with", *runs[1], "-o", "before.oak")
        for path in ("before.oak", "after.oak"):
            self.assertEqual(self.own_costs(path, "--measure", "cpu_energy"), expected)
            self.assertEqual(self.info(path, "--measure", "cpu_energy")["total_weight"], 10)
            self.assertNotIn("[unattributed]", self.top(path))
            self.assertEqual((self.info(path)["samples"], self.exported(path)["kind"]), (3, 1))

    def test_filters_apply(self):
        path = self.save(self.export("oak", "p", "--begin", f"{START_MS + 100}ms"))
        self.assertEqual(self.own_costs(path), {"{b}": 50_000_000, "{(root)}": 0})

    def test_rounding_to_microseconds_keeps_the_total(self):
        frames = [f"f{i}" for i in range(10)]
        text = speedscope(frames, [[i] for i in range(10)], [1400] * 10, "nanoseconds")
        costs = self.own_costs(self.save(self.export("oak", self.write(text))))
        self.assertEqual((sum(costs.values()), set(costs.values())), (14_000, {1000, 2000}))

    def test_a_profile_without_time(self):
        done = self.run_program("export", self.write("a;b 1\n"), "--to", "oak", status=1)
        self.assertIn("needs one measure of time", done.stderr)

    def test_packages_that_call_each_other_beyond_the_limit_keep_their_costs(self):
        urls = [f"file://{self.folder}/node_modules/{name}/i.js" for name in "xy"]
        depth = 100_000
        nodes = [node(i, "f", urls[i % 2], 3, 3, children=[i + 1]) for i in range(2, 600)]
        nodes += [node(i, "g", "node:a", children=[i + 1]) for i in range(600, depth)]
        profile = {
            "nodes": [root(children=[2]), *nodes, node(depth, "leaf", "node:a")],
            "startTime": 0,
            "endTime": 7,
            "samples": [depth],
            "timeDeltas": [0],
        }
        self.write(json.dumps(profile))
        for form in FORMATS:
            done = self.run_program("export", "p", "--to", form, "-o", "r.oak")
            self.assertIn("more than 250 deep", done.stderr)
            rows = self.rows("report", "attribution", "r.oak")
            self.assertEqual([row["aggregated"] for row in rows], [7000] * 5)


class OfReports(OakCase):
    def test_details_flags_and_headless_costs_are_kept(self):
        details = DETAILS | {"timestamp": 1.5e3, "odd": ['"}', {"é": None}], "big": 2**70}
        headless = {"langInternalCPUTime": 3, "externCPUTime": 4}
        top = as_json(SMALL, "0.1.7", executionDetails=details, headlessSensorValues=headless)
        file = top["globalIndex"]["moduleMap"]["{self}"]["children"]["lib"]["children"]["a.js"]
        file["cucc"] = file["file"]["{root}"]["children"]["{function:main}"]["npiosc"] = True
        text = self.export("oak-json", self.save(self.export("oak", self.save(top)))).decode()
        again = json.loads(text)
        for key in ("executionDetails", "projectMetaData", "headlessSensorValues", "reportVersion"):
            self.assertEqual(again[key], top[key])
        self.assertRegex(text, r'"a.js":\{"id":\d+,"cucc":true')
        self.assertRegex(text, r'main\}":\{"id":\d+,"npiosc":true')
        self.assertEqual((text.count("cucc"), text.count("npiosc")), (1, 1))

    def test_headless_costs_of_0_1_4(self):
        old = {"lang_internalHeadlessSensorValues": {"selfCPUTime": 3}}
        path = self.save(self.export("oak", self.save(as_json(SMALL, "0.1.4", **old))))
        self.assertLessEqual(old.items(), self.exported(path).items())
        new = self.exported(path, "--oak-version", "0.1.5")
        self.assertEqual(new["headlessSensorValues"], {"langInternalCPUTime": 3})

    def test_the_oldest_reports_become_ones_that_oaklean_loads(self):
        for version in ("0.0.9", "0.1.0"):
            top = self.exported(self.save(as_json(SMALL, version, executionDetails={})))
            self.assertEqual((top["reportVersion"], top["projectMetaData"]), ("0.1.1", PROJECT))
            self.assertEqual(top["executionDetails"]["languageInformation"]["name"], "node")

    def test_a_version_with_other_identifiers_has_a_warning(self):
        args = "export", self.save(as_json(SMALL)), "--to", "oak", "--oak-version"
        self.assertIn("keep their identifiers", self.run_program(*args, "0.1.4").stderr)
        self.assertEqual(self.run_program(*args, "0.1.7").stderr, "")

    def test_wrong_versions_are_wrong_usage(self):
        for args in (("oak", "0.2.0"), ("oak-json", "latest"), ("folded", "0.1.5")):
            path = self.write(cpuprofile(("a", 1)))
            done = self.run_program(
                "export", path, "--to", args[0], "--oak-version", args[1], status=2
            )
            self.assertIn("--oak-version", done.stderr)

    def test_filters_are_refused(self):
        path = self.save(as_json(SMALL))
        done = self.run_program("export", path, "--to", "oak", "--function", "*", status=1)
        self.assertIn("leave out the filter", done.stderr)


class WholeOrNotAtAll(OakCase):
    def test_what_does_not_fit_leaves_no_output(self):
        def one(values, name=MAIN):
            return as_json({Function((), name): Node(values, {})})

        long_details = DETAILS | {"note": "x" * 2**16}
        cases = [
            (one(cost(1, 2**32)), "oak", "0.1.5", "more than 71 minutes.*--to oak-json"),
            (one(cost(2**32, 1)), "oak", "0.1.5", r"2\^32 hits"),
            (one(cost(1, 0.5)), "oak", "0.1.5", "a fraction of a microsecond"),
            (one(cost(1, 5, intern=-9)), "oak", "0.1.5", "a negative time"),
            (
                as_json(SMALL, executionDetails=long_details),
                "oak",
                "0.1.5",
                "a text of this length",
            ),
            (as_json(SMALL), "oak", "0.0.10", "a version before 0.0.13"),
            (as_json(with_energy(SMALL)), "oak-json", "0.0.9", "cannot hold energy"),
            (
                one(cost(1, 1), Name("{self}", "./{a}.js", "{root}")),
                "oak-json",
                "0.0.10",
                "a brace",
            ),
        ]
        self.write("earlier", "out")
        for top, form, version, cause in cases:
            with self.subTest(cause):
                args = "export", self.save(top), "--to", form, "--oak-version", version
                self.assertEqual(self.run_program(*args, status=1).stdout, "")
                self.assertRegex(self.run_program(*args, "-o", "out", status=1).stderr, cause)
                self.assertEqual((self.folder / "out").read_text(), "earlier")
                self.assertEqual(sorted(os.listdir(self.folder)), ["out", "r.oak"])
                self.assertEqual(from_json(self.exported("r.oak")), from_json(top))

    def test_the_greatest_time_fits(self):
        path = self.save(as_json({Function((), MAIN): Node(cost(1, 2**32 - 1), {})}))
        again = self.save(self.export("oak", path))
        self.assertEqual(self.info(again)["total_weight"], (2**32 - 1) * 1000)

    def test_an_input_is_never_replaced(self):
        self.save(as_json(SMALL), "a")
        self.save(as_json(SMALL), "b")
        self.run_program("export", "a", "--with", "b", "--to", "oak", "-o", "b", status=2)
        self.assertEqual(json.loads((self.folder / "b").read_text()), as_json(SMALL))
