"""`make install` and `make deb`: what they give runs the main job, away from the checkout."""

import re
import shlex
import shutil

from installed import BUILD, ROOT, Case

EXAMPLE = ROOT / "examples/busiest.c"


def files(folder):
    return [file for file in folder.rglob("*") if not file.is_dir()]


class Checks:
    """Of an installation whose files are in `root`."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        shutil.copy(ROOT / "examples/small.tar.xz", cls.folder)
        cls.install()
        cls.libraries = next(cls.root.rglob("libtracemill.a")).parent
        cls.env["PKG_CONFIG_LIBDIR"] = str(cls.libraries / "pkgconfig")

    def flags(self, *words):
        return shlex.split(self.output("pkg-config", "--cflags", "--libs", *words, "tracemill"))

    def check_example(self, flags, **env):
        self.output("cc", "-std=c11", "-Wall", "-Wextra", EXAMPLE, *flags)
        first = self.output("./a.out", "small.tar.xz", **env).splitlines()[0]
        self.assertRegex(first, r"^ *157 .* workload$")
        return self.output("readelf", "--dynamic", "--version-info", "a.out")

    def test_main_job(self):
        for words in [["report", "small.tar.xz"], ["why", "small.tar.xz", "--tid", "180"]]:
            printed = self.output(self.root / "bin/tracemill", *words)
            self.assertIn("chain-", printed)
            self.assertEqual(printed, self.output(BUILD / "tracemill", *words))

    def test_shared_library(self):
        needs = self.check_example(self.flags(), LD_LIBRARY_PATH=str(self.libraries))
        self.assertIn("[libtracemill.so.0]", needs)
        self.assertIn("TRACEMILL_0.1", needs)

    def test_static_library(self):
        flags = self.flags("--static")
        flags[flags.index("-ltracemill")] = "-l:libtracemill.a"
        self.assertNotIn("libtracemill", self.check_example([*flags, "-Wl,-S"]))


class Installed(Checks, Case):
    @classmethod
    def install(cls):
        cls.root = cls.folder / "my prefix"
        cls.make("install", f"PREFIX={cls.root}")

    def test_headers_are_cxx_too(self):
        (self.folder / "main.cc").write_text(
            "#include <tracemill/tracemill.h>\nint main() { return !tml_version(); }\n"
        )
        self.output("c++", "-std=c++11", "-Wall", "-Wextra", "-pedantic", "main.cc", *self.flags())

    def test_nothing_that_sudo_would_own_is_left_in_the_build(self):
        self.assertFalse((BUILD / "meson-logs/install-log.txt").exists())

    def test_destdir_and_uninstall(self):
        stage, prefix = self.folder / "stage", self.folder / "final"
        settings = [f"DESTDIR={stage}", f"PREFIX={prefix}", "LIBDIR=lib64"]
        root = stage / prefix.relative_to("/")
        self.make("install", *settings)
        self.assertFalse(prefix.exists())
        self.assertEqual(len(files(root)), len(files(self.root)))
        path = {"PKG_CONFIG_LIBDIR": str(root / "lib64/pkgconfig")}
        libdir = self.output("pkg-config", "--variable=libdir", "tracemill", **path)
        self.assertEqual(libdir, f"{prefix}/lib64\n")

        (root / "bin/other").touch()
        self.make("uninstall", *settings)
        self.assertEqual(files(stage), [root / "bin/other"])
        self.assertEqual(list(root.rglob("*tracemill*")), [])


class Packaged(Checks, Case):
    @classmethod
    def install(cls):
        cls.make("deb", "DEBFULLNAME=", "DEBEMAIL=A. Packer <packer@example.org>")
        cls.packages = {file.name.split("_")[0]: file for file in (BUILD / "deb").iterdir()}
        for package in cls.packages.values():
            cls.output("dpkg-deb", "--extract", package, ".")
        cls.root = cls.folder / "usr"

    def flags(self, *words):
        return super().flags(f"--define-variable=prefix={self.root}", *words)

    def test_dependencies(self):
        def depends(name):
            field = self.output("dpkg-deb", "--field", self.packages[name], "Depends")
            return set(re.findall(r"(?:^|, )([^\s,]+)", field))

        self.assertLess({"libc6", "libedit2", "libsqlite3-0"}, depends("tracemill"))
        self.assertLess({"libc6", "libsqlite3-0"}, depends("libtracemill0"))
        self.assertNotIn("libmicrohttpd12", depends("libtracemill0"))
        self.assertLess({"libtracemill0", "libsqlite3-dev"}, depends("libtracemill-dev"))

    def test_maintainer(self):
        field = self.output("dpkg-deb", "--field", self.packages["tracemill"], "Maintainer")
        self.assertEqual(field, "A. Packer <packer@example.org>\n")

    def test_licences(self):
        for name in self.packages:
            text = (self.root / "share/doc" / name / "copyright").read_text(encoding="utf-8")
            self.assertIn((ROOT / "LICENSE").read_text(), text)
            self.assertIn("libiberty", text)
