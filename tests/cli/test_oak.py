"""Reading Oaklean's reports."""

import gzip
import json
import lzma
import tarfile

from json_profiles import backwards
from oak_report import (
    DETAILS,
    MAIN,
    READ,
    SMALL,
    SMALL_TIMES,
    SORT,
    VERSIONS,
    Function,
    Name,
    Node,
    OakCase,
    as_binary,
    as_json,
    cost,
    forms,
    with_energy,
)

COLUMNS = "scope,module,file,hits,self,aggregated,intern,extern,lang_internal,compensated"
FIRST = Function((), MAIN)


class Reading(OakCase):
    def table(self, name, *args):
        return [tuple(row.values()) for row in self.rows("report", name, *args)]

    def test_every_version_and_form_gives_the_same_table(self):
        expected = [
            ("lang_internal", "{node}", "node:fs", 7, 1_100_000, 1_100_000, 0, 0, 0, None),
            ("extern", SORT.module, "./index.js", 2, 10_000, 1_010_000, 0, 0, 1_000_000, None),
            ("project", "{self}", "./lib/a.js", 1, 1000, 1_111_000, 0, 1_010_000, 100_000, None),
        ]
        for version in VERSIONS:
            for data in forms(as_json(SMALL, version)):
                with self.subTest(version=version, start=data[:4]):
                    path = self.save(data)
                    self.assertEqual(
                        self.table("attribution", path, "--columns", COLUMNS), expected
                    )
                    self.assertEqual(self.warnings(path), "")

    def test_info_counts_hits_and_own_costs_but_not_headless_ones(self):
        for data in forms(as_json(SMALL, headlessSensorValues={"langInternalCPUTime": 100})):
            info = self.info(self.save(data))
            self.assertEqual(
                [info[key] for key in ("format", "samples", "total_weight", "unit")],
                ["oak", 10, 1_111_000, "ns"],
            )

    def test_references(self):
        columns = "function,kind,callee_module,callee,hits,self,aggregated"
        expected = [
            (MAIN.identifier, "extern", SORT.module, SORT.identifier, 2, 10_000, 1_010_000),
            (SORT.identifier, "lang_internal", "{node}", "{readSync}", 4, 1_000_000, 1_000_000),
            (MAIN.identifier, "lang_internal", "{node}", "{readSync}", 3, 100_000, 100_000),
        ]
        for version in ("0.0.9", "0.0.10", "0.1.5"):
            path = self.save(as_json(SMALL, version))
            self.assertEqual(self.table("references", path, "--columns", columns), expected)

    def test_top_and_the_overview(self):
        path = self.save(as_binary(as_json(SMALL)))
        self.assertEqual(self.top(path), {name: (own, None) for name, own in SMALL_TIMES.items()})
        self.assertRegex(
            self.run_program("report", path).stdout, r"99.0%, 1.10 ms, in \{readSync\}"
        )

    def test_what_needs_stacks_is_refused(self):
        path = self.save(as_json(SMALL))
        for args in (
            ("top", path, "--callers", "*sort*"),
            ("export", path, "--to", "folded"),
            ("report", "attribution", path, "--function", "*sort*"),
            ("report", "references", path, "--by", "file"),
        ):
            self.assertIn("stacks", self.run_program(*args, status=1).stderr)

    def test_paths_have_a_dot_only_where_oaklean_has(self):
        paths = ["./a.js", "./a.js/b.js", "../up/c.js", "node:internal/tty", "", "./é 😀.js"]
        report = {
            Function((), Name("{node}", path, f"{{f{i}}}")): Node(cost(1, 10 - i), {})
            for i, path in enumerate(paths)
        }
        rows = self.rows("report", "attribution", self.save(as_json(report)))
        self.assertEqual([row["file"] or "" for row in rows], paths)

    def test_the_mapping_of_old_versions_is_passed_over(self):
        top = as_json(SMALL, "0.1.4", internMapping={"1": 1, "4": 4}, relativeRootDir="..")
        for data in forms(top):
            self.assertEqual(self.own_costs(self.save(data)), SMALL_TIMES)

    def test_a_report_with_no_functions(self):
        for data in forms(as_json({})):
            self.assertEqual(self.info(self.save(data))["samples"], 0)
            self.assertEqual(self.own_costs("r.oak"), {})
            self.assertEqual(self.exported("r.oak")["executionDetails"], DETAILS)

    def test_names_stay_text_on_the_terminal(self):
        report = {Function((), Name("{self}", "./\x1b[2J.js", "{\x1b]0;x\x07}")): SMALL[FIRST]}
        for args in (("report",), ("top",), ("report", "attribution")):
            self.assertNotIn("\x1b", self.run_program(*args, self.save(as_json(report))).stdout)

    def test_a_negative_time_is_unknown_and_not_huge(self):
        report = {FIRST: Node(cost(1, 5, intern=-9), {})}
        path = self.save(as_json(report))
        columns = "self,aggregated,intern,extern"
        self.assertEqual(
            self.table("attribution", path, "--columns", columns), [(5000, None, None, 0)]
        )
        self.assertIn("negative", self.warnings(path))


class AsSaved(OakCase):
    def test_compressed_or_on_standard_input(self):
        for data in (*forms(as_json(SMALL)), as_binary(as_json(SMALL, "0.1.0"))):
            for pack in (bytes, gzip.compress, lzma.compress):
                self.assertEqual(self.own_costs(self.save(pack(data))), SMALL_TIMES)
                self.assertEqual(self.info("-", stdin=pack(data))["samples"], 10)

    def test_json_as_editors_save_it(self):
        top = as_json(SMALL)
        pretty = json.dumps(top, indent="\t").replace("\n", "\r\n")
        for data in (
            pretty.encode("utf-8-sig"),
            pretty.encode("utf-16"),
            json.dumps(backwards(top)).encode(),
            json.dumps(top, sort_keys=True).encode(),
        ):
            self.assertEqual(self.own_costs(self.save(data)), SMALL_TIMES)
            self.assertEqual(self.exported("r.oak")["executionDetails"], DETAILS)

    def test_in_a_folder_or_an_archive(self):
        (self.folder / "profiles").mkdir()
        self.save(as_binary(as_json(SMALL)), "profiles/r.oak")
        self.write("notes", "profiles/README")
        with tarfile.open(self.folder / "p.tgz", "w:gz") as archive:
            archive.add(self.folder / "profiles", "profiles")
        for path in ("profiles", "p.tgz"):
            self.assertEqual(self.own_costs(path), SMALL_TIMES)


class Energy(OakCase):
    def test_millijoules_become_joules(self):
        for data in forms(as_json(with_energy(SMALL))):
            path = self.save(data)
            self.assertEqual(self.info(path, "--measure", "cpu_energy")["total_weight"], 2.222)
            self.assertEqual(
                self.own_costs(path, "--measure", "ram_energy"),
                {MAIN.identifier: 0.00025, SORT.identifier: 0.0025, READ.identifier: 0.275},
            )

    def test_oakleans_own_energy_has_a_warning_even_after_an_export(self):
        path = self.save(as_json(with_energy(SMALL)))
        self.assertIn("times too low", self.warnings(path))
        self.assertIn("times too low", self.warnings(self.save(self.export("oak", path))))

    def test_energy_that_was_not_measured_is_never_shown_as_zero(self):
        options = {"runTimeOptions": {"sensorInterface": {"type": "perf"}}}
        for data in forms(as_json(SMALL, executionDetails=DETAILS | options)):
            path = self.save(data)
            self.assertIn("no energy was measured", self.warnings(path))
            self.assertEqual(
                [r["measure"] for r in self.rows("report", "measures", path)], ["time"]
            )
            self.assertIn(
                "no cpu_energy was measured", self.refusal(path, "--measure", "cpu_energy")
            )

    def test_sums_that_only_rounding_broke_are_exact(self):
        third = {"selfCPUEnergyConsumption": 1 / 3, "aggregatedCPUEnergyConsumption": 1 / 3}
        values = third | {
            "externCPUEnergyConsumption": 1 / 3,
            "aggregatedCPUEnergyConsumption": 2 / 3,
        }
        path = self.save(as_json({FIRST: Node(values, {("extern", SORT): third})}))
        (row,) = self.rows("report", "attribution", path, "--measure", "cpu_energy")
        self.assertEqual(row["aggregated"], row["self"] + row["extern"])


class Merging(OakCase):
    def test_reports_of_any_form_add_up(self):
        other = {
            Function((), Name("{self}", "./b.js", "{root}")): Node(cost(1, 7), {}),
            Function((), READ): Node(cost(1, 5), {}),
        }
        self.save(as_json(SMALL), "a")
        self.save(as_binary(as_json(other)), "b")
        self.assertEqual(
            self.own_costs("a", "--with", "b"),
            SMALL_TIMES | {"{root}": 7000, "{readSync}": 1_105_000},
        )
        self.assertEqual(self.info("a", "--with", "b")["runs"], 2)
        self.assertEqual(self.warnings("a", "--with", "b"), "")
        self.assertEqual(self.exported("a", "--with", "b")["kind"], 1)
        self.assertEqual(self.exported("a")["kind"], 0)

    def test_unlike_reports_add_up_with_a_warning(self):
        self.save(as_json(SMALL), "a")
        cases = [
            (as_json(SMALL, "0.1.4"), "version is 0.1.4, but .* is 0.1.5"),
            (as_json(SMALL, executionDetails={"commitHash": "beef"}), "commit is beef, .* c0ffee"),
            (as_json(SMALL, projectMetaData={"projectID": "x"}), "project is x, but"),
        ]
        for top, warning in cases:
            self.save(top, "b")
            self.assertRegex(self.warnings("a", "--with", "b"), f"b: .*{warning}")
            self.assertEqual(self.info("a", "--with", "b")["total_weight"], 2_222_000)

    def test_energy_that_only_some_reports_have(self):
        args = self.save(as_json(SMALL), "a"), "--with", self.save(as_json(with_energy(SMALL)), "b")
        self.assertIn("a: it adds nothing to 'cpu_energy'", self.warnings(*args))
        self.assertEqual(self.info(*args, "--measure", "cpu_energy")["total_weight"], 2.222)

    def test_a_report_and_a_profile_do_not_mix(self):
        paths = self.save(as_json(SMALL)), self.write("a;b 1\n")
        for first, second in (paths, paths[::-1]):
            done = self.run_program("info", first, "--with", second, status=2)
            self.assertIn("--to oak first", done.stderr)
