"""How `collect` reads Telegraf's files: the agent's settings, filters, spellings and mistakes."""

import collections
import gzip
import re
import shutil
import tarfile
import unittest

from collect_case import (
    CORE,
    NO_HOST,
    ONE_EVENT,
    PLUGIN,
    UNCORE,
    CollectCase,
    points,
    series,
    untimed,
)
from program import ROOT

SHARED = ROOT.parent / "shared" / "data" / "pmu"
WHOLE = """\
# ${UNSET?is only in a comment}
[global_tags]
  rack = "r12"
  scope = "global"
  cpu = "not this"
[agent]
  interval = "10s"
  flush_interval = "10s"
  hostname = "app01"
[[outputs.influxdb_v2]]
  token = "${UNSET_TOKEN}"
[[inputs.cpu]]
  percpu = true

[[inputs.intel_pmu]]
  alias = "cores"
  [[inputs.intel_pmu.core_events]]
    events = [
      'INST_RETIRED.ANY',  # café
    ]
    cores = ["${CORES:-0}"]
  [inputs.intel_pmu.tags]
    scope = "own"

[[inputs.mem]]
[[inputs.intel_pmu]]
  name_override = "links"
  name_prefix = "a "
  name_suffix = ",z"
  uncore_events = [{ events = ["UNC_UPI_TxL_FLITS.ALL_DATA"], sockets = ["1"] }]
"""


class Settings(CollectCase):
    def test_the_plugins_of_a_whole_file(self):
        self.env["CORES"] = "3"
        done = self.once(WHOLE)
        links = "event=UNC_UPI_TXL_FLITS.ALL_DATA,host=app01,rack=r12,scope=global,socket=1"
        self.assertEqual(
            series(done),
            [
                "pmu_metric,cpu=3,event=INST_RETIRED.ANY,host=app01,rack=r12,scope=own",
                rf"a\ links\,z,cpu=not\ this,{links},unit=uncore_upi_0,unit_type=upi",
            ],
        )
        self.assertEqual(done.stderr, "")

    def test_the_example_of_the_manual(self):
        page = (ROOT / "docs" / "collect.md").read_text(encoding="utf-8")
        config = re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]
        shown = re.findall(r"^(pmu_metric\S*) ", page, re.MULTILINE)
        written = series(self.once('[agent]\nhostname = "app01"\n' + config))
        self.assertEqual([written[0], written[-1]], shown)

    def test_every_way_to_save_it_reads_the_same(self):
        expected = untimed(self.once(WHOLE))
        crlf = WHOLE.replace("\n", "\r\n")
        for name, data in {
            "CRLF": crlf,
            "BOM": crlf.encode("utf-8-sig"),
            "UTF-16": crlf.encode("utf-16"),
            "Latin-1 in a comment": WHOLE.encode("latin-1"),
            "no last line break": WHOLE.rstrip(),
            "gzip": gzip.compress(WHOLE.encode()),
        }.items():
            with self.subTest(name):
                self.assertEqual(untimed(self.once(data)), expected)

    def test_a_folder_adds_its_conf_files_in_order(self):
        folder = self.folder / "telegraf.d"
        folder.mkdir()
        for name in ("b.conf", "a.conf", "a.conf.sample"):
            (folder / name).write_text(f'{PLUGIN}name_override = "{name}"\n{ONE_EVENT}')
        done = self.once('[agent]\nhostname = "h"', "--config", folder)
        self.assertEqual(
            [(point.measurement, point.tags["host"]) for point in points(done)],
            [("a.conf", "h"), ("b.conf", "h")],
        )

    def test_a_variable_that_is_not_set_is_pointed_out(self):
        done = self.once(PLUGIN + ONE_EVENT + 'events_tag = "${UNSET_TAG}"')
        self.assertEqual(points(done)[0].tags["events_tag"], "${UNSET_TAG}")
        self.assertIn("line 5: ${UNSET_TAG} is not set", done.stderr)

    def test_a_tag_cannot_break_its_line(self):
        done = self.once(NO_HOST + PLUGIN + ONE_EVENT + r'events_tag = "a\nb \u001b\\"')
        self.assertEqual(
            series(done), [r"pmu_metric,cpu=0,event=INST_RETIRED.ANY,events_tag=a\nb\ \x1b"]
        )


class Filters(CollectCase):
    def filtered(self, keys, agent=""):
        table = CORE + 'events = ["INST_RETIRED.ANY"]\ncores = ["0-2"]'
        plugin = f'{PLUGIN}tags = {{ own = "o" }}\n{keys}\n{table}'
        return points(self.once(f'[agent]\nhostname = "h"\n{agent}\n{plugin}'))

    def test_lines(self):
        for keys, cpus in {
            'tagpass = { cpu = ["[02]"] }': "02",
            'tagpass = { cpu = ["1"], event = ["INST_*"] }': "012",
            'tagpass = { cpu = ["0", "1"] }\ntagdrop = { cpu = ["0"] }': "1",
            'tagpass = { own = ["*"] }': "",
            'namepass = ["pmu_*"]\nname_override = "other"': "012",
            'namedrop = ["pmu_metric"]': "",
            "namepass = []": "012",
            'fieldinclude = ["none"]': "",
        }.items():
            with self.subTest(keys):
                self.assertEqual([point.tags["cpu"] for point in self.filtered(keys)], list(cpus))

    def test_tags(self):
        for keys, agent, tags in [
            ('tagexclude = ["h*", "event"]', "", "cpu own"),
            ('taginclude = ["cpu"]', "", "cpu"),
            ('taginclude = ["cpu"]', "always_include_local_tags = true", "cpu own"),
            ('taginclude = ["cpu"]', "always_include_global_tags = true", "cpu host"),
        ]:
            with self.subTest(keys=keys, agent=agent):
                self.assertEqual(list(self.filtered(keys, agent)[0].tags), tags.split())

    def test_fields(self):
        for keys, fields in {
            'fieldinclude = ["r*"]': "raw running",
            'fieldpass = ["r*"]\nfielddrop = ["raw"]': "running",
            'fieldexclude = ["*ed"]': "raw running",
        }.items():
            with self.subTest(keys):
                self.assertEqual(list(self.filtered(keys)[0].fields), fields.split())


class Mistakes(CollectCase):
    def test_each_has_its_line_and_cause(self):
        cases = [
            (CORE + "events = []", "line 3: 'events' is empty"),
            (CORE + "cores = []", "line 3: 'cores' is empty"),
            (CORE + 'events = "A"', "line 3: 'events' is a string; write an array"),
            (CORE + "cores = [\n0]", "line 4: 'cores' holds an integer; write a string"),
            (CORE + 'cores = ["3-3"]', "line 3: 'cores' holds \"3-3\"; write numbers and rising"),
            (CORE + 'cores = ["0,"]', "line 3: 'cores' holds \"0,\""),
            (CORE + 'cores = ["-1"]', "line 3: 'cores' holds \"-1\""),
            (CORE + 'cores = ["4294967296"]', "line 3: 'cores' holds"),
            (CORE + 'cores = ["0-8192"]', "line 3: 'cores' exceeds the limit of 8192"),
            (CORE + 'perf_group = "true"', "line 3: 'perf_group' is a string; write true"),
            (CORE + "perf_groups = true", "no key 'perf_groups'; did you mean 'perf_group'?"),
            (CORE + 'interval = "1s"', "line 3: [[inputs.intel_pmu.core_events]] has no key"),
            (CORE + 'events_tag = "a\\u0000"', "line 3: 'events_tag' holds a NUL"),
            (CORE + 'events = ["A"\n' + CORE, "line 4: '[' is out of place"),
            (UNCORE + 'sockets = ["2"]', "line 3: socket 2 is not online"),
            (UNCORE + "perf_group = true", "uncore_events]] has no key 'perf_group'"),
            ("", "line 1: there is nothing to count"),
            ("event_definitions = []\n" + CORE, "line 2: 'event_definitions' is empty"),
            ('event_definitions = ["no.json"]\n' + CORE, "line 2: cannot open no.json"),
            ('event_definitions = ["t.conf"]\n' + CORE, "line 3: t.conf"),
            ('interval = "10 s"\n' + CORE, "line 2: 'interval' is no length of time"),
            ('interval = "10us"\n' + CORE, "line 2: 'interval' is too short"),
            ('metricpass = "true"\n' + CORE, "line 2: only Telegraf applies 'metricpass'"),
            ('namepass = ["{a,b}"]\n' + CORE, "line 2: a pattern of 'namepass' has braces"),
            ('name_override = "#a"\n' + CORE, "line 1: '#a' cannot name a measurement"),
            ("tags = { 'a\\' = 'b' }\n" + CORE, "line 2: 'a\\' cannot name a tag"),
            (CORE * 257, "line 1: the tables of events exceed the limit of 256"),
        ]
        for text, words in cases:
            with self.subTest(text[:80]):
                message = self.refusal(PLUGIN + text)
                self.assertIn("tracemill: t.conf: line ", message)
                self.assertIn(words, message)

    def test_a_file_without_the_plugin(self):
        for text in ("", "# " + PLUGIN, "[[inputs.cpu]]"):
            self.assertIn("t.conf: there is no [[inputs.intel_pmu]]", self.refusal(text))

    def test_wrong_usage(self):
        self.assertIn("--config is missing", self.run_program("collect", status=2).stderr)
        for flags, words in {
            "--execd INT": "--execd takes Telegraf's signal",
            "--execd none --once": "--once does not apply",
            "--execd STDIN --interval 1s": "--interval does not apply",
            "--execd none --config -": "standard input is Telegraf's",
            "--interval 10": "with its unit",
        }.items():
            done = self.run_program(*self.arguments(PLUGIN + ONE_EVENT), *flags.split(), status=2)
            self.assertIn(words, done.stderr)


@unittest.skipUnless(SHARED.exists(), "Intel's files are not here")
class RealCatalogues(CollectCase):
    def test_each_file_gives_as_many_lines_as_the_plugin(self):
        for name in ("perfmon", "sysfs"):
            with tarfile.open(SHARED / f"{name}.tar.xz") as archive:
                archive.extractall(self.folder)
        shutil.copytree(SHARED / "old-layout", self.folder / "old-layout")
        for name, model, tag, expected in [
            ("core", "SPR", "events_tag", {None: 21, "branch study": 256, "qualified": 8}),
            ("uncore", "SKX", "unit_type", {"cha": 24, "imc": 4, "upi": 6}),
            ("all-events", "SKX", "scope", {None: 469, "survey": 218}),
        ]:
            with self.subTest(name):
                self.machine.flags = ["--sysfs", f"sysfs/{model}"]
                done = self.once((SHARED / "telegraf" / f"{name}.toml").read_bytes())
                counts = collections.Counter(point.tags.get(tag) for point in points(done))
                self.assertEqual(counts, expected)
