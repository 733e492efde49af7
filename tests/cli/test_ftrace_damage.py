"""A damaged trace.dat is an error that names the place, and --salvage skips only the damage."""

from ftrace_file import PAGE_SIZE, Dat, FtraceCase


def three_pages(dat):
    for time in (10, 20, 30):
        dat.page(time, dat.mark(0, f"at {time}"), dat.mark(1, "next"))
    return dat


class Damage(FtraceCase):
    def salvaged(self):
        return [time for time, _ in self.marks("--salvage")]

    def test_a_bad_page_is_skipped_whole(self):
        faults = [
            (0, bytes(PAGE_SIZE), "there are zeros"),
            (8, b"\xff\xff", "claims more data"),
            (16, b"\x1c", "runs past the end"),
            (16, b"\x01", "too short for its fields"),
            (20, b"\x63", "event 99, which the header does not describe"),
            (0, b"\xff" * 8, "out of range"),
        ]
        for offset, patch, cause in faults:
            with self.subTest(cause):
                data = bytearray(bytes(three_pages(Dat(6))))
                page = len(data) - 2 * PAGE_SIZE
                data[page + offset : page + offset + len(patch)] = patch
                self.given(data)
                self.assertRegex(self.refusal(), f"t: byte {page}: .*{cause}.*--salvage")
                self.assertEqual(self.salvaged(), [10, 11, 30, 31])
                self.assertEqual(self.losses("--salvage"), [(0, "damage", PAGE_SIZE, 11, 30)])

    def test_events_prints_what_comes_before(self):
        self.given(bytes(three_pages(Dat(6)))[:-PAGE_SIZE])
        done = self.run_program("events", "t", status=1)
        self.assertIn("at 20", done.stdout)
        self.assertIn("truncated", done.stderr)

    def test_a_time_is_not_blamed_if_no_page_is_left(self):
        dat = Dat(6)
        self.given(bytes(dat.page(10, dat.mark(0, "a")))[:-PAGE_SIZE] + bytes(PAGE_SIZE))
        for flag in "--begin=+1ns", "--where=time_ns>+1ns":
            self.assertIn("t: byte ", self.run_program("events", "t", flag, status=1).stderr)

    def test_a_cut_page_keeps_its_whole_records(self):
        self.given(bytes(three_pages(Dat(6)))[: 16 + 28 + 9 - PAGE_SIZE])
        self.assertEqual(self.salvaged(), [10, 11, 20, 21, 30])

    def test_a_bad_chunk_is_skipped(self):
        for compression in ("zlib", "zstd"):
            dat = three_pages(Dat(7, compression))
            data = bytearray(bytes(dat))
            data[data.index(dat.chunk(dat.instances[""][0][1])) + 8] ^= 0xFF
            self.given(data)
            self.assertIn("the compressed data is corrupt", self.refusal())
            self.assertEqual(self.salvaged(), [10, 11, 30, 31])

    def test_no_cut_goes_unnoticed(self):
        for form in [(6, "none"), (7, "none"), (7, "zlib")]:
            dat = three_pages(Dat(*form))
            data = bytes(dat.page(5, dat.mark(0, "a"), instance="other"))
            for size in [*range(10, len(data), len(data) // 8), len(data) - 1]:
                self.given(data[:size])
                self.assertRegex(self.refusal(), r"t: byte \d+: the file is truncated")

    def test_a_cut_version_7_says_why_it_cannot_be_salvaged(self):
        self.given(bytes(three_pages(Dat(7)))[:-PAGE_SIZE])
        done = self.run_program("info", "t", "--salvage", status=1)
        self.assertRegex(done.stderr, "in version 7 .* which CPU's.*not even --salvage")

    def test_what_is_not_known_is_refused(self):
        data = bytes(three_pages(Dat()))
        self.given(data.replace(b"tracing7", b"tracing8"))
        self.assertIn("version 8, and only 6 and 7", self.refusal())
        self.given(data.replace(b"none", b"lzma", 1))
        self.assertIn("compression 'lzma' is not known", self.refusal())
        self.given(bytes(three_pages(Dat(6))).replace(b"flyrecord", b"latency  "))
        self.assertIn("a latency tracer's report", self.refusal())
