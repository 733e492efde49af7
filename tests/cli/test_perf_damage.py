"""A perf.data that is cut short or spoilt."""

import struct

import perf_file as pf
from perf_file import Event, PerfCase, Recording, record, recording_of, words

ALL = {letter: 10**power for power, letter in enumerate("abcdefgh")}


def without(letters):
    return {letter: weight for letter, weight in ALL.items() if letter not in letters}


def patched(content, offset, patch):
    return content[:offset] + patch + content[offset + len(patch) :]


class Damage(PerfCase):
    def setUp(self):
        super().setUp()
        self.recording = recording_of(*ALL)
        self.size = len(self.recording.records[0])

    def place(self, index):
        return self.recording.data_offset() + index * self.size

    def check(self, content, message, salvaged):
        self.assertRegex(self.refusal(content), f"perf.data: {message}.*--salvage")
        self.assertEqual(self.stacks(content, "--salvage"), salvaged)
        self.assertRegex(self.warnings, f"skipped damage: perf.data: {message}")

    def test_cut_within_the_data(self):
        for extra in (0, 3, 20):
            content = self.recording.file()[: self.place(2) + extra]
            self.check(content, f"byte {self.place(2)}: the file is cut short", without("cdefgh"))

    def test_cut_within_the_trailer(self):
        self.check(self.recording.file()[:-20], ".*ends before its section of features", ALL)

    def test_a_cut_pipe(self):
        self.check(self.recording.pipe()[:-5], ".*cut short, within a record", without("h"))

    def test_a_pipe_cut_within_a_payload(self):
        self.check(self.recording.pipe() + record(66, words(4096)), ".*cut short", ALL)

    def test_no_cut_of_a_file_passes_for_the_whole(self):
        whole = recording_of("a").file()
        for size in range(8, len(whole), 71):
            with self.subTest(size):
                self.assertRegex(self.refusal(whole[:size]), r"perf.data: byte \d+: ")

    def test_a_writer_that_was_killed(self):
        recording = Recording(Event("its name is lost", config=1))
        recording.sample("a")
        self.assertEqual(self.stacks(recording.file(False), "--measure", "task-clock"), {"a": 1})
        self.assertIn("perf did not finish it", self.warnings)

    def test_salvage_finds_the_records_after_a_hole(self):
        for filler in (b"\0", b"\xff"):
            content = patched(self.recording.file(), self.place(1), filler * (self.size + 20))
            message = f"byte {self.place(1)}: no record has .* the next {2 * self.size} bytes"
            self.check(content, message, without("bc"))
            self.assertEqual(self.info(content, "--salvage")["damaged_places"], 1)

    def test_salvage_finds_them_after_a_size_that_is_out_of_step(self):
        content = patched(
            self.recording.file(), self.place(1) + 6, struct.pack("<H", self.size + 3)
        )
        self.check(content, ".*no record has", without("c"))

    def test_a_zeroed_tail(self):
        content = patched(self.recording.file(), self.place(6), bytes(2 * self.size))
        self.check(
            content, f".*type 0 and size 0, so the last {2 * self.size} bytes", without("gh")
        )

    def test_a_bad_record_is_skipped_alone(self):
        good = self.recording.records[1]
        cases = [
            (patched(good, self.size - 24, words(2**61)), "type 9 ends before its fields do"),
            (record(pf.SAMPLE, good[8:16]), "type 9 ends before"),
            (record(pf.COMM, b"x" * 48), "type 3 ends before"),
            (record(pf.MMAP2, bytes(40)), "type 10 ends before"),
            (record(80, words(12) + struct.pack("<II", 9, 128)), "type 80 ends before"),
        ]
        for bad, cause in cases:
            with self.subTest(cause):
                self.recording.records[1] = bad
                self.check(self.recording, f"byte {self.place(1)}: .*{cause}", without("b"))

    def test_a_sample_of_no_event(self):
        recording = Recording(Event(), Event("page-faults", 2))
        recording.sample("a")
        recording.records.append(patched(recording.records[0], 8, words(77)))
        self.check(recording, ".*the id 77, which no event has", {"a": 1})

    def test_compressed_records_that_are_cut_or_spoilt(self):
        self.recording.compress(size=3 * self.size)
        pieces = self.recording.records
        self.recording.records = pieces[:1]
        self.check(self.recording, ".*cut short, within a record", without("cdefgh"))
        self.recording.records = [patched(pieces[0], 8, b"none"), *pieces[1:]]
        self.check(self.recording, ".*cannot be unpacked", {})

    def test_old_compressed_records_with_the_type_of_the_new(self):
        self.recording.compress()
        self.recording.records = [b"\x53" + piece[1:] for piece in self.recording.records]
        self.assertIn("type 83 claims more bytes", self.refusal(self.recording))

    def test_a_spoilt_header_is_beyond_salvage(self):
        cases = [
            (8, 20, "no header has 20 bytes"),
            (16, 0, "no list of events"),
            (24, 2**63, "ends before its list of events"),
            (32, 2**64 - 1, "no list of events"),
            (40, 8, "impossible place for the data"),
            (48, 2**64 - 1, "impossible place for the data"),
            (104 + 8 + 136, 2**40, "ends before its list of ids"),
        ]
        for offset, value, cause in cases:
            with self.subTest(offset):
                content = patched(self.recording.file(), offset, words(value))
                self.assertIn(cause, self.refusal(content, "--salvage"))

    def test_a_total_beyond_the_limit(self):
        self.recording.sample("a", 2**64 - 1)
        self.assertIn("exceeds the limit of 2^64", self.refusal(self.recording))
