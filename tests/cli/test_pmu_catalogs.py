"""Intel's files: finding them, their conventions, and what is wrong with them."""

import gzip
import json
import unittest

from made_machine import BOX_FORMATS, MAPFILE_HEADER, SERVER_CORE, catalog, event
from pmu_case import PmuCase

IIO_FORMATS = {**BOX_FORMATS, "ch_mask": "config:36-47", "fc_mask": "config:48-50"}


class Encodings(PmuCase):
    def check(self, *cases):
        """Each case is an entry, and its config and config1."""
        own = self.catalog(*(entry for entry, *_ in cases))
        rows = self.resolve("--all", *own)
        self.assertEqual(
            {row["event"]: (row["config"], row["config1"]) for row in rows},
            {entry["EventName"]: (hex(config), hex(config1)) for entry, config, config1 in cases},
        )

    def test_core(self):
        self.machine.write("devices/cpu/format/umask", "config:8-15,40-47")
        self.machine.write("devices/cpu/format/eq", "config:36")
        self.machine.write("devices/cpu/format/any", "config:21")
        self.check(
            (event("A", 0xA3, 4, CounterMask="16", Invert="1", EdgeDetect="1"), 0x108404A3, 0),
            (event("B", 0xC4, 0x11, UMaskExt="0x01", Equal="1"), 0x110000011C4, 0),
            (event("C", "0XB7, 0xBB", "1,2", MSRIndex="0x1a6, 0x1a7", MSRValue="0x5"), 0x1B7, 5),
            (event("D", 0xCD, 1, MSRIndex="0x3F6", MSRValue="0x80"), 0x1CD, 0x80),
            (event("E", 0xC2, 4, MSRIndex="0x3F7", MSRValue="0x8"), 0x4C2, 8),
            (event("F", 0x3C, AnyThread=1, MSRIndex="null", Invert="na", New=[1]), 0x20003C, 0),
        )

    def test_fixed_counters(self):
        self.check(
            (event("INST_RETIRED.ANY", 0, 1, Counter="Fixed counter 0"), 0xC0, 0),
            (event("INST_RETIRED.PREC_DIST", 0, 1, Counter="Fixed counter 0"), 0x100, 0),
            (event("CPU_CLK_UNHALTED.THREAD", 0, 0, Counter="Fixed counter 2"), 0x3C, 0),
            (event("CPU_CLK_UNHALTED.CORE", 0, 2, Counter="33"), 0x3C, 0),
            (event("CPU_CLK_UNHALTED.REF_TSC", 0, 3, Counter="34"), 0x300, 0),
            (event("TOPDOWN_FE_BOUND.ALL", 0, 6, Counter="Fixed counter 5"), 0x19C, 0),
        )

    def test_uncore(self):
        self.machine.add_boxes("iio", [0], IIO_FORMATS)
        self.machine.add_boxes("pcu", [0], {"event": "config:0-7,21", "occ_sel": "config:14-15"})
        masks = {"PortMask": "0x0001", "FCMask": "0x07", "UMaskExt": "0x00070010"}
        self.check(
            (event("A", 0x35, 1, Unit="CHA", UMaskExt="0xC817FE"), 0xC817FE00000135, 0),
            (event("B", 0x34, 0, Unit="CHA", UMaskExt="0x20"), 0x2000000034, 0),
            (event("C", 0xC2, 4, Unit="IIO", **masks), 0x70010000004C2, 0),
            (event("D", 0x35, Unit="CHA", Filter="Filter1", FILTER_VALUE="0x4"), 0x35, 4 << 32),
            (event("E", 0x35, Unit="CHA", Filter="CHAFilter0[26:17]"), 0x35, 0),
            (event("F", 0, 1, Unit="iMC", Counter="FIXED"), 0xFF, 0),
            (event("G", 0x80, 0xC0, Unit="PCU"), 0xC080, 0),
            (event("H", 3, Unit="PCU", ExtSel="1"), 0x200003, 0),
        )

    def test_free_running_counters(self):
        self.machine.add_boxes("iio", [0])
        self.machine.add_boxes("iio_free_running", [0])
        self.machine.add_boxes("imc_free_running", [0, 1])
        expected = {
            ("UNC_IIO_CLOCKTICKS_FREERUN", "IIO"): {"uncore_iio_free_running_0": 0x10FF},
            ("UNC_IIO_BANDWIDTH_OUT.PART3_FREERUN", "IIO"): {"uncore_iio_free_running_0": 0x33FF},
            ("UNC_MC1_RDCAS_COUNT_FREERUN", "iMC"): {"uncore_imc_free_running_1": 0x20FF},
        }
        for (name, unit), configs in expected.items():
            own = self.catalog(event(name, 0, Unit=unit, CounterType="FREERUN"))
            self.assertEqual(self.configs(name, *own), configs)

    def test_units_that_the_kernel_calls_otherwise(self):
        self.machine.add_boxes("cbox", [0, 1])
        self.machine.add_boxes("mdf_sbo", [0])
        for unit, boxes in {
            "UPI LL": ["upi_0"],
            "CBO": ["cbox_0", "cbox_1"],
            "NCU": ["cbox_0"],
            "MDF": ["mdf_sbo_0"],
        }.items():
            own = self.catalog(event("A", 1, Unit=unit))
            self.assertEqual(list(self.configs("A", *own)), [f"uncore_{box}" for box in boxes])

    def test_no_bit_is_dropped_or_guessed(self):
        for entry, message in [
            (event("A", 1, AnyThread="1"), "cpu has no field 'any'"),
            (event("A", 1, 1, UMaskExt="0x1"), "umask is 257"),
            (event("A", 1, MSRIndex="0x3E0", MSRValue="1"), "the register 0x3e0"),
            (event("A", 0, Counter="Fixed counter 9"), "fixed counter is not known"),
            (event("A", 1, Unit="CHA", Filter="config1=0x4"), "files of perf's source"),
        ]:
            with self.subTest(message):
                self.assert_refused(["A", *self.catalog(entry)], message)

    def test_the_longest_name_wins(self):
        own = self.catalog(event("OCR", 1), event("OCR:request=A:response=B", 2))
        self.assertEqual(self.configs("ocr:request=a:response=b:u", *own), {"cpu": 2})
        self.assertEqual(self.configs("cpu/OCR:request=A:response=B,inv/", *own), {"cpu": 0x800002})
        self.assertEqual(self.configs("OCR:u", *own), {"cpu": 1})

    def test_the_first_definition_wins(self):
        first = self.catalog(event("A", 1), event("a", 2), name="first.json")
        second = self.catalog(event("A", 3), event("B", 4), name="second.json")
        rows = self.resolve("--all", *first, *second)
        self.assertEqual([row["config"] for row in rows], ["0x1", "0x4"])


class Files(PmuCase):
    def test_both_layouts_however_they_were_saved(self):
        expected = self.resolve("--all")
        text = catalog(SERVER_CORE)
        for form, data in {
            "a bare array": json.dumps(SERVER_CORE).encode(),
            "Windows": text.replace("\n", "\r\n").encode("utf-8-sig"),
            "UTF-16": text.encode("utf-16"),
            "gzip": gzip.compress(text.encode()),
        }.items():
            with self.subTest(form):
                self.machine.core.write_bytes(data)
                self.assertEqual(self.resolve("--all"), expected)

    def test_a_broken_catalogue_gets_its_file_line_and_cause(self):
        for text, message in {
            '{"EventName": "A", "EventCode": "0xZZ"}]': "line 2: EventCode is '0xZZ'",
            '{"EventName": "A", "EventCode": "1", "UMask": -1}]': "line 2: UMask is",
            '{"EventName": "A", "EventCode": "1", "EventCode": "2"}]': "line 2: the event has",
            '{"EventName": "A"}]': "line 2: A has no EventCode",
            '{"EventCode": "1"}]': "line 2: this object has no EventName",
            "5]": "line 2: an event is an integer",
            '{"EventName": ': "line 2: the JSON text ends early",
            "<html>": "line 2: ",
        }.items():
            with self.subTest(text):
                self.machine.core.write_text("[\n" + text)
                self.assert_refused(["A"], f"made_core.json: {message}")

    def test_a_core_event_loads_no_uncore_file(self):
        self.machine.uncore.unlink()
        self.assertEqual(self.configs("UOPS_ISSUED.ANY"), {"cpu": 0x1AE})
        self.assert_refused(["UNC_CHA_CLOCKTICKS"], "made_uncore.json: the mapfile lists it")


class Mapfile(PmuCase):
    def use(self, cpuid, perfmon=None):
        self.machine.flags = ["--sysfs", self.machine.sysfs, "--cpuid", cpuid]
        self.machine.flags += ["--perfmon", perfmon or self.machine.perfmon]

    def write(self, text):
        (self.machine.perfmon / "mapfile.csv").write_text(text)

    def test_the_whole_id_must_match(self):
        models = ["6-55-[01234]", "6-55-[56789ABCDEF]", "6-8F", "6-8", "18-1"]
        lines = [MAPFILE_HEADER, "GenuineIntel-6-8F,V1,/absent.json,offcore,,,"]
        for code, model in enumerate(models):
            (self.machine.perfmon / f"{code}.json").write_text(catalog([event("A", code)]))
            lines.append(f"GenuineIntel-{model},V1,/{code}.json,core,,,")
        self.write("\n".join(lines))
        for cpuid, code in {"6-55-4": 0, "6-55-b": 1, "6-8F-8": 2, "6-8f": 2, "18-01-0": 4}.items():
            with self.subTest(cpuid):
                self.use(f"GenuineIntel-{cpuid}")
                self.assertEqual(self.configs("A"), {"cpu": code})
        (self.machine.perfmon / "1.json").unlink()
        for cpuid, message in {
            "GenuineIntel-6-55-7": "1.json: the mapfile lists it for this CPU, but it is not there",
            "GenuineIntel-6-55": "depend on the stepping",
            "GenuineIntel-6-5-5": "does not list the CPU GenuineIntel-6-5-5",
            "AuthenticAMD-25-1-1": "it has Intel's only",
        }.items():
            with self.subTest(cpuid):
                self.use(cpuid)
                self.assert_refused(["A"], message)

    def test_the_file_or_the_folder_above_will_do(self):
        for path in (self.machine.perfmon / "mapfile.csv", self.machine.perfmon.parent):
            self.use(self.machine.cpuid, path)
            self.assertEqual(self.configs("UOPS_ISSUED.ANY"), {"cpu": 0x1AE})
        self.use(self.machine.cpuid, self.machine.core)
        self.assert_refused(["UOPS_ISSUED.ANY"], "give one JSON file with --catalog")

    def test_as_a_spreadsheet_saves_it(self):
        lines = ['"' + line.replace(",", '";"') + '"' for line in self.machine.mapfile]
        self.write("\ufeff" + "\r\n".join([*lines, ";;;", ""]))
        self.assertEqual(self.configs("UOPS_ISSUED.ANY"), {"cpu": 0x1AE})

    def test_a_broken_one_gets_its_line(self):
        for text, message in {
            "": "it is empty",
            "a,b": "line 1: the header has no column 'Family-model'",
            f"{MAPFILE_HEADER}\n\nGenuineIntel-6,V1,/a,core": "line 3: Family-model is",
            f"{MAPFILE_HEADER}\nGenuineIntel-6-8F,V1": "line 2: Filename is ''",
            f"{MAPFILE_HEADER}\nGenuineIntel-6-8F,V1,/a,hybridcore": "line 2: Core Role Name is",
        }.items():
            with self.subTest(text):
                self.write(text)
                self.assert_refused(["A"], f"mapfile.csv: {message}")


if __name__ == "__main__":
    unittest.main()
