"""What follows an event's name, in each dialect; and lists of events."""

import unittest

from pmu_case import PmuCase

UOPS = "UOPS_ISSUED.ANY"  # 0x1ae
STALLS = "CYCLE_ACTIVITY.STALLS_TOTAL"  # 0x40004a3: its cmask is 4


class DialectCase(PmuCase):
    dialect = "--dialect=perf"

    def check_flags(self, cases):
        rows = self.resolve(*(UOPS + suffix for suffix in cases), self.dialect)
        self.assertEqual({row["event"].removeprefix(UOPS): row["flags"] for row in rows}, cases)

    def check_words(self, cases):
        self.assertEqual({text: self.words(text, self.dialect) for text in cases}, cases)

    def check_refused(self, cases):
        for text, message in cases.items():
            with self.subTest(text):
                self.assert_refused([text, self.dialect], message)


class Perf(DialectCase):
    def test_letters(self):
        self.check_flags(
            {
                "": None,
                ":u": "exclude_hv,exclude_kernel",
                ":k": "exclude_hv,exclude_user",
                ":uk": "exclude_hv",
                ":u:k:h": None,
                ":h": "exclude_kernel,exclude_user",
                ":H": "exclude_guest",
                ":G": "exclude_host",
                ":GH": None,
                ":IDe": "exclude_idle,exclusive,pinned",
                ":pp": "precise_ip=2",
                ":P": "precise_ip=3",
                "/period=1000/p": "precise_ip=1,sample_period=1000",
                "/freq=99/": "sample_freq=99",
            }
        )

    def test_terms(self):
        self.check_words(
            {
                f"{UOPS}/cmask=2,inv/": (0x28001AE, 0, 0),
                f"cpu/ edge = 1, {UOPS.lower()} /u": (0x401AE, 0, 0),
                "cpu/config=0x1ae,config1=5,config2=0xffffffffffffffff/": (0x1AE, 5, 2**64 - 1),
                "cha/event=0x35,umask=0xc817fe01/": (0xC817FE00000135, 0, 0),
            }
        )

    def test_a_field_that_is_set_is_ored_with_a_warning(self):
        self.check_words({"mem-loads/ldlat=4/": (0x1CD, 7, 0)})
        self.assertIn("ldlat is 0x7 and not 0x4", self.pmu("resolve", "mem-loads/ldlat=4/").stderr)

    def test_a_name_of_ones_own(self):
        rows = self.resolve("cycles/name=mine/,cpu/event=1,name='a:b=c'/")
        self.assertEqual([row["event"] for row in rows], ["mine", "a:b=c"])

    def test_a_box_is_known_to_refuse_levels(self):
        self.assertIn("the kernel will refuse", self.pmu("resolve", "UNC_CHA_CLOCKTICKS:u").stderr)

    def test_refusals(self):
        self.check_refused(
            {
                "cpu/event=0x100/": "event is 256 (0x100), but has 8 bits on cpu",
                f"{UOPS}/inv=2/": "it can be at most 1",
                "cpu/config=0x10000000000000000/": "at most 64 bits",
                "cpu/event=-1/": "not '-1'",
                "cpu/event=1,any=1/": "cpu has no field 'any'; it has cmask, edge",
                "cycles/cmask=1/": "a generic event has no fields",
                "cpu//": "no event stands between the slashes",
                "cpu/event=1": "its slashes are not one pair",
                f"{UOPS}:pppp": "nothing is more precise",
                f"{UOPS}:c1": "see --dialect",
                ":u": "it has no name",
                "a" * 1025: "the limit of 1024 bytes",
            }
        )

    def test_groups(self):
        rows = self.resolve("cs, {cycles,cpu/event=1,inv/}:uD ,faults", "{cs,faults:k}")
        self.assertEqual(
            [(row["event"], row["group"], row["flags"]) for row in rows],
            [
                ("cs", None, None),
                ("cycles:uD", 1, "exclude_hv,exclude_kernel,pinned"),
                ("cpu/event=1,inv/:uD", 1, "exclude_hv,exclude_kernel"),
                ("faults", None, None),
                ("cs", 2, None),
                ("faults:k", 2, "exclude_hv,exclude_user"),
            ],
        )
        self.check_refused(
            {
                "cs,": "an event is missing",
                "{}": "an event is missing",
                "{cs": "a brace is not closed",
                "cs}": "a brace is out of place",
                "{cs,{faults}}": "a group is inside a group",
                "{cs}u": "a comma or a colon must follow",
                "{cs,faults:D}": "only a whole group can be pinned",
                "{NO_SUCH.EVENT,cs}": "event 'NO_SUCH.EVENT': there is no such event",
            }
        )


class Telegraf(DialectCase):
    dialect = "--dialect=telegraf"

    def test_letters(self):
        self.check_flags(
            {
                ":": None,
                ":u": "exclude_kernel",
                ":k": "exclude_user",
                ":uk": "exclude_kernel,exclude_user",
                ":h": "exclude_guest",
                ":H": "exclude_guest",
                ":G": "exclude_hv",
                ":p:ppp": "precise_ip=3",
                ":config1=0x4k:ID": "exclude_idle,exclude_user,pinned",
            }
        )
        self.assertIn("nothing is counted", self.pmu("resolve", f"{UOPS}:uk", self.dialect).stderr)

    def test_numbers_are_ored_in(self):
        self.check_words(
            {
                f"{STALLS}:config=0x1000000": (0x50004A3, 0, 0),
                f"{UOPS}:config1=010:config2=10": (0x1AE, 8, 10),
                f"{UOPS}:config1=0x10D": (0x1AE, 0x10D, 0),
                f"{UOPS}:cmask=1": (0x10001AE, 0, 0),
            }
        )

    def test_refusals(self):
        values = ["", "zz", "-1", "1=2", "08", "0x10000000000000000"]
        self.check_refused({f"{UOPS}:config={value}": "takes a number" for value in values})
        self.check_refused(
            {
                f"{UOPS}:U": "not a qualifier of the telegraf dialect",
                f"{UOPS}:config3=1": "no field 'config3'",
                "ARITH.OLD": "it is deprecated",
            }
        )


class Perfmon(DialectCase):
    dialect = "--dialect=perfmon"

    def test_words(self):
        self.check_flags(
            {
                ":USER": "exclude_hv,exclude_kernel",
                ":SUP": "exclude_hv,exclude_user",
                ":percore:perf_metrics:retire_latency": None,
            }
        )

    def test_numbers_replace(self):
        self.check_words(
            {
                f"{UOPS}:c12:i1:e1": (0xC8401AE, 0, 0),
                f"{UOPS}:u0xfc:eq0": (0xFCAE, 0, 0),
                f"{STALLS}:c1": (0x10004A3, 0, 0),
                "OCR.READS.L3_MISS:ocr_msr_val=0x2": (0x12A, 2, 0),
                "UNC_CHA_CLOCKTICKS:c1:filter1=0x40433": (0x1000001, 0x40433 << 32, 0),
            }
        )

    def test_refusals(self):
        self.check_refused(
            {
                f"{UOPS}:c256": "it can be at most 255",
                f"{UOPS}:eq1": "no field 'eq'",
                f"{UOPS}:filter1=1": "only a box has filter1",
                f"{UOPS}:u": "not a qualifier of the perfmon dialect",
            }
        )


if __name__ == "__main__":
    unittest.main()
