"""Writes the lines of `collect` to a real InfluxDB on loopback, and queries the values back."""

import http.client
import json
import re
import shutil
import subprocess
import unittest
import urllib.parse

from collect_case import CORE, PLUGIN, UNCORE, CollectCase, points
from program import ROOT

UNPACKED = ROOT / "build-influxdb" / "usr" / "bin" / "influxd"  # by `scripts/setup extra`
INFLUXD = UNPACKED if UNPACKED.exists() else shutil.which("influxd")
SERVER_CONFIG = """\
reporting-enabled = false
bind-address = "127.0.0.1:0"
[meta]
dir = "meta"
[data]
dir = "data"
wal-dir = "wal"
[monitor]
store-enabled = false
[logging]
format = "json"
[http]
bind-address = "127.0.0.1:0"
log-enabled = false
"""


@unittest.skipUnless(INFLUXD, "influxd is missing; run scripts/setup extra")
class InfluxDB(CollectCase):
    def setUp(self):
        super().setUp()
        (self.folder / "influxdb.conf").write_text(SERVER_CONFIG)
        server = self.enterContext(
            subprocess.Popen(
                [INFLUXD, "run", "-config", "influxdb.conf"],
                cwd=self.folder,
                env={"HOME": str(self.folder)},  # Variables such as INFLUXDB_* override the file.
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
            )
        )
        self.addCleanup(server.kill)
        self.port = self.await_port(server)
        self.query("CREATE DATABASE pmu")

    def await_port(self, server):
        log = ""
        for line in server.stderr:
            log += line
            if found := re.search(r'"Listening on HTTP".*"127\.0\.0\.1:(\d+)"', line):
                return int(found[1])
        return self.fail(log)

    def post(self, path, body="", **parameters):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        self.addCleanup(connection.close)
        query = urllib.parse.urlencode({"db": "pmu", **parameters})
        connection.request("POST", f"{path}?{query}", body.encode())
        response = connection.getresponse()
        answer = response.read()
        self.assertIn(response.status, (200, 204), answer)
        return answer

    def query(self, text):
        (result,) = json.loads(self.post("/query", q=text, epoch="ns"))["results"]
        self.assertNotIn("error", result)
        return [
            dict(zip(found["columns"], row, strict=True))
            for found in result.get("series", [])
            for row in found["values"]
        ]

    def test_values_come_back_exactly(self):
        self.kernel.count = lambda event: (2**53 + 1 + event.cpu, 3000, 1000)
        done = self.once(
            '[agent]\nhostname = "app01"\n'
            + PLUGIN
            + CORE
            + 'events = ["INST_RETIRED.ANY", "UOPS_ISSUED.ANY"]\nperf_group = true\n'
            + UNCORE
            + 'events = ["UNC_M_CAS_COUNT.RD"]\naggregate_uncore_units = true\n'
            + UNCORE
            + 'events = ["UNC_CHA_CLOCKTICKS"]\n'
        )
        self.post("/write", done.stdout)
        self.assertEqual(self.query("SELECT count(raw) FROM pmu_metric")[0]["count"], 16 + 2 + 6)
        common = {"time": points(done)[0].time, "host": "app01"}
        self.assertEqual(
            self.query(
                "SELECT raw, scaled, host FROM pmu_metric "
                "WHERE cpu = '6' AND event = 'UOPS_ISSUED.ANY'"
            ),
            [{**common, "raw": 2**53 + 7, "scaled": 3 * (2**53 + 7)}],
        )
        self.assertEqual(
            self.query(
                "SELECT raw, enabled, running, host FROM pmu_metric "
                "WHERE socket = '1' AND unit_type = 'imc'"
            ),
            [{**common, "raw": 2 * (2**53 + 3), "enabled": 6000, "running": 2000}],
        )

    def test_awkward_names_come_back_as_they_were_written(self):
        values = [
            "a b",
            "a,b=c",
            '"quoted"',
            "#",
            "é → 日本",
            r"C:\dir",
            r"a\ b",
            r"a\,b",
            r"a\\=b",
        ]
        tags = {f"key {i},=": value for i, value in enumerate(values)}
        pairs = "".join(f"'{key}' = '{value}'\n" for key, value in tags.items())
        done = self.once(
            PLUGIN
            + 'name_override = "a b,c=d"\n'
            + CORE
            + 'events = ["INST_RETIRED.ANY"]\ncores = ["0"]\n'
            + 'events_tag = "x raw=1i\\nforged raw=2i\\\\"\n'
            + f"[inputs.intel_pmu.tags]\n{pairs}"
        )
        self.post("/write", done.stdout)
        self.assertEqual(self.query("SHOW MEASUREMENTS"), [{"name": "a b,c=d"}])
        (row,) = self.query('SELECT * FROM "a b,c=d"')
        self.assertEqual({key: row.get(key) for key in tags}, tags)
        self.assertEqual((row["events_tag"], row["raw"]), (r"x raw=1i\nforged raw=2i", 1000))
