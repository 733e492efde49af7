"""PATH as a trace, a folder above one or an archive; and several inputs at once."""

import gzip
import shutil
import struct
import unittest

from ctf_case import TraceCase
from ctf_trace import ORIGIN, metadata, stream

TIMES = [10, 20, 30, 40]
STREAMS = {"chan1_0": stream([10], [30]), "odd name.bin": stream([20, 40], cpu=1)}


class Finding(TraceCase):
    def setUp(self):
        super().setUp()
        self.path = self.trace(at="top/session/ust", **STREAMS)

    def test_every_spelling_gives_the_same_events(self):
        (self.folder / "link").symlink_to("top/session")
        spellings = [self.path, f"{self.path}/", f"{self.path}/metadata", self.folder / self.path]
        for path in [*spellings, "top/session", "top", ".", "link"]:
            with self.subTest(path):
                self.assertEqual(self.times(path), TIMES)

    def test_archives_are_told_by_content(self):
        for kind in ("tar", "gztar", "bztar", "xztar", "zip"):
            with self.subTest(kind):
                packed = shutil.make_archive(self.folder / "packed", kind, self.folder, "top")
                shutil.move(packed, self.folder / "download")
                self.assertEqual(self.times("download"), TIMES)

    def test_a_cut_archive_is_an_error(self):
        packed = shutil.make_archive(self.folder / "packed", "gztar", self.folder, "top")
        data = (self.folder / packed).read_bytes()
        (self.folder / "cut.tgz").write_bytes(data[:-100])
        self.assert_fails(["info", "cut.tgz"], "cut.tgz")

    def test_hidden_and_empty_files_are_no_streams(self):
        self.trace(at=self.path, **{".DS_Store": b"junk", "empty": b""})
        self.assertEqual(self.times("top"), TIMES)

    def test_metadata_may_have_passed_through_another_system(self):
        (self.folder / self.path / "metadata").unlink()
        text = "\ufeff" + metadata().replace("\n", "\r\n")
        (self.folder / self.path / "METADATA").write_bytes(text.encode())
        self.assertEqual(self.times("top"), TIMES)

    def test_a_link_that_loops_is_harmless(self):
        (self.folder / self.path / "up").symlink_to("../..")
        self.assertEqual(self.times("top"), TIMES)

    def test_a_stray_file_is_named(self):
        self.trace(at=self.path, README=b"Recorded on a Tuesday. " * 4)
        self.assert_fails(["info", "top"], f"{self.path}/README: byte 0", "move it away")

    def test_compressed_metadata_is_named(self):
        plain = self.folder / self.path / "metadata"
        plain.with_suffix(".gz").write_bytes(gzip.compress(plain.read_bytes()))
        plain.unlink()
        self.assert_fails(["info", "top"], "metadata.gz", "uncompressed")

    def test_a_compressed_stream_is_named(self):
        self.trace(at=self.path, **{"chan1_2.gz": gzip.compress(stream([50], cpu=2))})
        self.assert_fails(["info", "top"], "chan1_2.gz: byte 0", "uncompress it")

    def test_a_stream_that_only_its_index_recalls_gets_a_warning(self):
        data = stream([50], cpu=2)
        header = struct.pack(">4I", 0xC1F1DCC1, 1, 0, 56)
        entry = struct.pack(">7Q", 0, 8 * len(data), 8 * len(data), 50, 50, 0, 0)
        folder = self.folder / self.path
        (folder / "index").mkdir()
        (folder / "index/unused.idx").write_bytes(header)
        (folder / "index/gone.idx").write_bytes(header + entry)
        self.assertIn(f"{self.path}/gone: it is absent", self.run_program("info", "top").stderr)
        self.trace(at=self.path, gone=b"")
        self.assertIn(f"{self.path}/gone: it is empty", self.run_program("info", "top").stderr)
        self.trace(at=self.path, gone=data)
        self.assertEqual(self.run_program("info", "top").stderr, "")

    def test_metadata_alone_gets_a_warning(self):
        done = self.run_program("info", self.trace(at="lone"), "--format", "tsv")
        self.assertIn("events\t0\n", done.stdout)
        self.assertIn("warning: lone/metadata: there is no data beside it", done.stderr)


class Merging(TraceCase):
    def setUp(self):
        super().setUp()
        self.trace(at="both/a", s=stream([10, 30]))
        self.trace(metadata(offset_ns=5), at="both/b", s=stream([10, 30]))

    def test_each_trace_keeps_its_own_clock_offset(self):
        for paths in (["both"], ["both/a", "--with", "both/b"], ["both/b", "--with", "both/a"]):
            with self.subTest(paths):
                self.assertEqual(self.times(*paths), [10, 15, 30, 35])
                info = self.info(*paths)
                self.assertEqual(int(info["first_ns"]), ORIGIN + 10)
                self.assertEqual(int(info["last_ns"]), ORIGIN + 35)
                self.assertEqual(info["traces"], 2)
                self.assertEqual(self.times(*paths, "--begin", "+25ns"), [35])

    def test_an_archive_merges_with_a_folder(self):
        packed = shutil.make_archive(self.folder / "b", "zip", self.folder / "both/b")
        self.assertEqual(self.times("both/a", "--with", packed), [10, 15, 30, 35])

    def test_a_trace_that_is_named_twice_is_read_once(self):
        (self.folder / "links").mkdir()
        (self.folder / "links/latest").symlink_to("../both/a")
        for other in ("both", "./both/a", "both/a/metadata", "both/a/s", "links"):
            with self.subTest(other):
                self.assertEqual(self.times("both", "--with", other), [10, 15, 30, 35])

    def test_a_path_with_no_trace_is_an_error_wherever_it_stands(self):
        (self.folder / "empty").mkdir()
        (self.folder / "notes").mkdir()
        (self.folder / "notes/todo.txt").write_text("trace it again\n")
        shutil.make_archive(self.folder / "notes", "zip", self.folder / "notes")
        causes = {
            "absent": "No such file",
            "empty": "give a trace's folder",
            "notes": "no file is called 'metadata'",
            "notes.zip": "no file is called 'metadata'",
            "notes/todo.txt": "this file is no trace",
        }
        for path, cause in causes.items():
            for paths in ([path], ["both", "--with", path], [path, "--with", "both"]):
                with self.subTest(paths):
                    self.assert_fails(["info", *paths], f"{path}: ", cause)

    def test_unrelated_clocks_get_a_warning(self):
        self.trace(metadata().replace("absolute = true;", ""), at="both/c", s=stream([20]))
        self.assertIn("no clock in common", self.run_program("info", "both").stderr)


if __name__ == "__main__":
    unittest.main()
