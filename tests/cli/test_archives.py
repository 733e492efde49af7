"""An archive writes nowhere, expands within limits, and leaves nothing behind."""

import bz2
import gzip
import io
import lzma
import signal
import stat
import tarfile
import zipfile

from program import Case

PROFILE = b"main;work 5\n"


def member(name, kind=tarfile.REGTYPE, target="", data=b""):
    info = tarfile.TarInfo(str(name))
    info.type, info.linkname, info.size = kind, str(target), len(data)
    return info, io.BytesIO(data)


def tar(*members):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w") as archive:
        for each in members:
            archive.addfile(*each)
    return out.getvalue()


class Archives(Case):
    def setUp(self):
        super().setUp()
        self.scratch, self.outside = self.folder / "scratch", self.folder / "outside"
        self.scratch.mkdir()
        self.outside.mkdir()
        (self.outside / "kept").write_bytes(b"secret 1\n")
        self.env["TMPDIR"] = str(self.scratch)

    def tearDown(self):
        tree = {str(path.relative_to(self.folder)) for path in self.folder.rglob("*")}
        self.assertEqual(tree - {"a"}, {"scratch", "outside", "outside/kept"})
        self.assertEqual((self.outside / "kept").read_bytes(), b"secret 1\n")

    def read(self, data, status=0):
        (self.folder / "a").write_bytes(data)
        return self.run_program("export", "a", "--to", "folded", status=status)

    def escapes(self):
        return ["../outside/new", "../outside/kept", self.outside / "new", "door/new", "door/kept"]

    def test_no_member_of_a_tar_file_gets_out(self):
        members = [
            member("door", tarfile.SYMTYPE, self.outside),
            member("hard", tarfile.LNKTYPE, self.outside / "kept"),
            member("hard", data=b"\1"),
            member("../outside/device", tarfile.CHRTYPE),
            member("../outside/pipe", tarfile.FIFOTYPE),
            member("../outside/folder", tarfile.DIRTYPE),
            *(member(name, data=b"\1") for name in self.escapes()),
        ]
        self.assertEqual(
            self.read(tar(*members, member("p", data=PROFILE * 20))).stdout, "main;work 100\n"
        )

    def test_no_member_of_a_zip_file_gets_out(self):
        out, door = io.BytesIO(), zipfile.ZipInfo("door")
        door.external_attr = (stat.S_IFLNK | 0o777) << 16
        with zipfile.ZipFile(out, "w") as archive:
            archive.writestr(door, str(self.outside))
            for name in [*self.escapes(), "..\\outside\\other"]:
                archive.writestr(zipfile.ZipInfo(str(name)), b"\1")
            archive.writestr("p", PROFILE * 20)
        self.assertEqual(self.read(out.getvalue()).stdout, "main;work 100\n")

    def test_no_link_lets_a_file_in(self):
        for kind in tarfile.SYMTYPE, tarfile.LNKTYPE:
            for target in self.outside / "kept", "outside/kept", "../outside/kept":
                done = self.read(tar(member("p", kind, target)), status=1)
                self.assertIn("a/p: it links to no member", done.stderr)

    def test_layers_of_compression_have_a_limit_whatever_their_kinds(self):
        for content in PROFILE, tar(member("p", data=PROFILE)):
            packed = lzma.compress(gzip.compress(bz2.compress(bz2.compress(content))), preset=0)
            self.assertEqual(self.read(packed).stdout, PROFILE.decode())
            done = self.read(lzma.compress(packed, preset=0), status=1)
            self.assertIn("a: it exceeds the limit of 4 layers", done.stderr)

    def test_unix_compress_is_named(self):
        codes = sum(byte << 9 * at for at, byte in enumerate(PROFILE))  # literals of nine bits
        packed = b"\x1f\x9d\x90" + codes.to_bytes((9 * len(PROFILE) + 7) // 8, "little")
        for form in packed, gzip.compress(packed), tar(member("p", data=packed)):
            self.assertIn("Unix compress (.Z)", self.read(form, status=1).stderr)

    def test_a_long_zstd_window_is_named(self):
        def frame(window_bits):
            last_stored_block = (len(PROFILE) << 3 | 1).to_bytes(3, "little") + PROFILE
            return b"\x28\xb5\x2f\xfd\0" + bytes([window_bits - 10 << 3]) + last_stored_block

        self.assertEqual(self.read(frame(27)).stdout, PROFILE.decode())
        self.assertIn("zstd window exceeds the limit", self.read(frame(28), status=1).stderr)

    def test_only_zeros_may_follow_the_last_stream(self):
        stream = bz2.compress(PROFILE)
        self.assertEqual(self.read(2 * stream + bytes(1 << 18)).stdout, "main;work 10\n")
        for rest in b"b" + stream[1:], bytes(1 << 18) + stream:
            self.assertIn("other data after it", self.read(stream + rest, status=1).stderr)

    def test_nothing_compressed_is_not_called_corrupt(self):
        for module in bz2, gzip, lzma:
            self.assertIn("no trace or profile", self.read(module.compress(b""), status=1).stderr)

    def test_an_archive_within_an_archive_stays_packed(self):
        inner = tar(member("p", data=PROFILE))
        self.assertIn("no profile", self.read(tar(member("b", data=inner)), status=1).stderr)

    def test_a_checksum_far_after_the_last_member_is_checked(self):
        content = tar(member("p", data=PROFILE)) + bytes(1 << 20)
        for packed, at in (gzip.compress(content), -6), (lzma.compress(content, preset=0), -28):
            spoilt = bytearray(packed)
            spoilt[at] ^= 1
            self.assertIn("truncated or corrupt", self.read(spoilt, status=1).stderr)

    def test_a_signal_leaves_no_scratch_file(self):
        lines = b"".join(b"f%d 1\n" % n for n in range(30_000))  # more than a pipe holds
        (self.folder / "a").write_bytes(tar(member("p.gz", data=gzip.compress(lines, 1))))
        for number in signal.SIGINT, signal.SIGTERM:
            process = self.spawn(
                *(self.program, "export", "a", "--to", "folded"),
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
            self.assertTrue(process.stdout.readline())
            process.send_signal(number)
            self.assertEqual(process.wait(), -number)
