"""Names for the addresses of a perf.data, and where their files are found."""

import ctypes.util
import http.server
import os
import threading

import perf_file as pf
from perf_file import PerfCase, Recording, recording_of

BASE = 0x7F0000000000
BUILD_ID = bytes(range(1, 21))
SHARED = ("-shared", "-fPIC", "-nostdlib", "-g", "-O1", f"-Wl,--build-id=0x{BUILD_ID.hex()}")

# A mark labels an instruction. Having no size, it never names one.
SOURCE = """\
#define MARK(name) __asm__ volatile(#name ": nop")
static inline __attribute__((always_inline)) void inner(void)
{
	MARK(in_inner);
}
static inline __attribute__((always_inline)) void middle(void)
{
	inner();
}
static __attribute__((noinline)) void hidden(void)
{
	MARK(in_hidden);
}
void imported(void);
void outer(void)
{
	middle();
	MARK(in_outer);
	hidden();
	imported();
}
"""
WHOLE = {"outer;middle;inner": 1, "outer;hidden": 10}


class BinaryCase(PerfCase):
    def build(self, *flags, source=SOURCE, name="lib.c", compiler="cc"):
        """Makes lib.so. The linker gives its code the same addresses as offsets."""
        self.put(name, source)
        self.tool(compiler, *SHARED, *flags, name, "-o", "lib.so")
        symbols = (line.split() for line in self.tool("nm", "lib.so").splitlines())
        self.marks = {fields[2]: int(fields[0], 16) for fields in symbols if len(fields) == 3}

    def recorded(self, *chains, path="/lib.so", build_id=BUILD_ID):
        """A sample for each list of marks, the outermost first."""
        recording = Recording()
        recording.map(path, BASE, 0x100000, build_id=build_id)
        for power, marks in enumerate(chains or (["in_inner"], ["in_outer", "in_hidden"])):
            leaf, *callers = (BASE + self.marks[mark] for mark in reversed(marks))
            recording.sample([pf.IN_USER, leaf, *(at + 1 for at in callers)], 10**power)
        return recording

    def move(self, name, target):
        path = self.folder / name
        self.put(target, path.read_bytes())
        path.unlink()

    def strip(self):
        self.tool("objcopy", "--only-keep-debug", "lib.so", "lib.debug")
        self.tool("objcopy", "--strip-all", "--add-gnu-debuglink=lib.debug", "lib.so")


class Names(BinaryCase):
    def test_inlined_functions_in_each_form_of_dwarf(self):
        for compiler in ("cc", "clang"):
            for flag in ("-gdwarf-4", "-gdwarf-5", "-gz", "-gsplit-dwarf", "-ffunction-sections"):
                with self.subTest(compiler=compiler, flag=flag):
                    self.build(flag, compiler=compiler)
                    self.assertEqual(self.stacks(self.recorded()), WHOLE)
                    self.assertEqual(self.warnings, "")

    def test_without_inlining_or_without_dwarf(self):
        want = {"outer": 1, "outer;hidden": 10}
        self.build()
        self.assertEqual(self.stacks(self.recorded(), "--no-inline"), want)
        self.build("-g0")
        self.assertEqual(self.stacks(self.recorded()), want)

    def test_functions_and_lines_have_their_source(self):
        self.build()
        args, source = self.save(self.recorded()), str(self.folder / "lib.c")
        rows = self.rows("top", *args)
        self.assertEqual({(row["module"], row["file"]) for row in rows}, {("/lib.so", source)})
        want = {"inner": 2, "middle": 6, "hidden": 10, "outer": 15}
        self.assertEqual({row["function"]: row["line"] for row in rows}, want)
        rows = self.rows("top", *args, "--by", "line")
        want = {4: 1, 8: 1, 17: 1, 12: 10, 18: 10}
        self.assertEqual({row["line"]: row["total"] for row in rows}, want)

    def test_attribution_finds_the_project_by_source_files(self):
        self.build(f"-fdebug-prefix-map={self.folder}=/build")
        self.move("lib.c", "app/lib.c")
        flags = ("--project", "app", "--path-map", "/build=app")
        rows = self.rows("report", "attribution", *self.save(self.recorded()), *flags)
        self.assertEqual({(row["scope"], row["file"]) for row in rows}, {("project", "./lib.c")})
        want = {"inner": (1, 0), "middle": (0, 1), "hidden": (10, 0), "outer": (0, 11)}
        self.assertEqual({row["function"]: (row["self"], row["intern"]) for row in rows}, want)

    def test_cpp_is_demangled_and_what_has_no_linkage_is_qualified(self):
        source = """
            namespace app {
            namespace { struct Local { static void step() { asm volatile("here: nop"); } }; }
            template <class T> struct Box { void run(T) { Local::step(); } };
            template struct Box<int>;
            }"""
        self.build(source=source, name="lib.cc", compiler="c++")
        want = {"app::Box<int>::run;app::(anonymous namespace)::Local::step": 1}
        self.assertEqual(self.stacks(self.recorded(["here"])), want)

    def test_a_stub_is_named_after_what_it_calls(self):
        self.build()
        code = self.tool("objdump", "--disassemble", "lib.so").splitlines()
        self.marks["stub"] = next(int(x.split()[0], 16) for x in code if "<imported@plt>:" in x)
        self.assertEqual(self.stacks(self.recorded(["stub"])), {"imported@plt": 1})

    def test_offsets_go_through_the_program_headers(self):
        self.build("-Wl,-Ttext-segment=0x400000")
        recording = Recording()
        recording.map("/lib.so", BASE, 0x100000, offset=0x100)
        recording.sample([BASE + self.marks["in_hidden"] - 0x400000 - 0x100])
        self.assertEqual(self.stacks(recording), {"hidden": 1})


class Places(BinaryCase):
    def setUp(self):
        super().setUp()
        self.build()

    def offsets(self):
        inner, outer, hidden = (
            f"lib.so+{self.marks[f'in_{x}']:#x}" for x in ("inner", "outer", "hidden")
        )
        return {inner: 1, f"{outer};{hidden}": 10}

    def test_a_missing_binary_gives_offsets_a_count_and_the_remedy(self):
        (self.folder / "lib.so").unlink()
        self.assertEqual(self.stacks(self.recorded()), self.offsets())
        self.assertRegex(self.warnings, "3 addresses have no symbol: 3 in /lib.so; .*--symfs")
        self.assertEqual(self.info(self.recorded())["unknown_frames"], 3)

    def test_a_stripped_function_does_not_get_its_neighbour_s_name(self):
        self.tool("strip", "lib.so")
        want = {"outer": 1, f"outer;lib.so+{self.marks['in_hidden']:#x}": 10}
        self.assertEqual(self.stacks(self.recorded()), want)
        self.assertRegex(self.warnings, "1 address has no symbol.*install debug symbols")

    def test_another_build_is_not_used(self):
        in_table = self.recorded(build_id=b"")
        in_table.build_ids["/lib.so"] = b"another"
        for content in (self.recorded(build_id=b"another"), in_table.file(), in_table.pipe()):
            self.assertEqual(self.stacks(content), self.offsets())
            self.assertRegex(self.warnings, f"another build ID.*ID is {b'another'.hex()}\n")

    def test_with_no_build_id_a_newer_binary_is_doubted(self):
        self.symfs = ()
        path = self.put(
            "perf.data", self.recorded(path=f"{self.folder}/lib.so", build_id=b"").file()
        )
        for is_older in (False, True):
            if is_older:
                os.utime(path, (1, 1))
            self.assertEqual(self.folded(path), WHOLE)
            self.assertEqual("lib.so changed after the recording" in self.warnings, is_older)

    def test_where_a_binary_may_be(self):
        self.move("lib.so", "kept")
        hex = BUILD_ID.hex()
        cases = [
            ("gone/lib.so", self.symfs),
            ("lib.so", self.symfs),
            ("moved/lib.so", ("--path-map", "/gone=moved")),
            (f".debug/.build-id/{hex[:2]}/{hex[2:]}/elf", ()),
        ]
        for place, self.symfs in cases:
            with self.subTest(place):
                self.move("kept", place)
                self.assertEqual(self.stacks(self.recorded(path="/gone/lib.so")), WHOLE)
                self.move(place, "kept")

    def test_where_debug_information_may_be(self):
        self.strip()
        self.move("lib.debug", "kept")
        hex = BUILD_ID.hex()
        by_id = f"usr/lib/debug/.build-id/{hex[:2]}/{hex[2:]}.debug"
        for place in ("lib.debug", ".debug/lib.debug", "usr/lib/debug/lib.debug", by_id):
            with self.subTest(place):
                self.move("kept", place)
                self.assertEqual(self.stacks(self.recorded()), WHOLE)
                self.move(place, "kept")

    def test_the_debug_information_of_another_build_is_not_used(self):
        self.strip()
        debug = self.folder / "lib.debug"
        debug.write_bytes(debug.read_bytes().replace(BUILD_ID, bytes(20)))
        self.assertIn("outer", self.stacks(self.recorded()))

    def test_what_is_no_whole_binary_gives_offsets(self):
        whole = (self.folder / "lib.so").read_bytes()
        for content in (b"", b"#!/bin/sh\n", whole[:40], whole[:3000]):
            self.put("lib.so", content)
            self.assertEqual(self.stacks(self.recorded(build_id=b"")), self.offsets())
        (self.folder / "lib.so").unlink()
        os.mkfifo(self.folder / "lib.so")
        self.assertEqual(self.stacks(self.recorded()), self.offsets())

    def test_a_symfs_that_is_no_folder(self):
        self.symfs = ("--symfs", "lib.so")
        self.assertIn("lib.so: it is no folder", self.refusal(self.recorded()))

    def test_debuginfod_is_asked_once_the_user_names_a_server(self):
        if not ctypes.util.find_library("debuginfod"):
            self.skipTest("libdebuginfod is not installed")
        self.strip()
        self.move("lib.so", f"served/buildid/{BUILD_ID.hex()}/executable")
        self.move("lib.debug", f"served/buildid/{BUILD_ID.hex()}/debuginfo")
        url = self.serve(self.folder / "served")
        self.assertEqual(self.stacks(self.recorded()), self.offsets())
        self.env |= {"DEBUGINFOD_URLS": url, "no_proxy": "127.0.0.1"}
        self.assertEqual(self.stacks(self.recorded()), WHOLE)

    def serve(self, folder):
        class Handler(http.server.SimpleHTTPRequestHandler):
            def __init__(self, *args):
                super().__init__(*args, directory=folder)

            def log_message(self, *args):
                pass

        server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"


class Jit(BinaryCase):
    def anonymous(self, *addresses):
        recording = Recording()
        recording.map("//anon", 0x1000, 0x10000)
        for address in addresses:
            recording.sample([address])
        return recording

    def test_the_tiers_of_a_v8_function_are_one_function(self):
        self.put("tmp/perf-1.map", "1000 10 JS:~f /app/a.js:3:9\n2000 10 JS:*f /app/a.js:3:9\n")
        (row,) = self.rows("top", *self.save(self.anonymous(0x1000, 0x200F)))
        self.assertEqual(
            [row[x] for x in ("function", "file", "line", "self")], ["f", "/app/a.js", 3, 2]
        )

    def test_a_map_as_people_save_it(self):
        text = "0x1000 0x10 long name\r\n\r\n2000 10 b"
        for encoding in ("utf-8-sig", "utf-16"):
            self.put("tmp/perf-1.map", text.encode(encoding))
            self.assertEqual(self.stacks(self.anonymous(0x1000, 0x2000)), {"long name": 1, "b": 1})

    def test_a_bad_line_and_a_missing_map(self):
        path = self.put("tmp/perf-1.map", "1000 10 a\n2000\n")
        self.assertEqual(self.stacks(self.anonymous(0x1000, 0x2000)), {"a": 1, "[jit]+0x2000": 1})
        self.assertIn("perf-1.map: line 2: it is not 'ADDRESS SIZE NAME'", self.warnings)
        path.unlink()
        self.stacks(self.anonymous(0x1000))
        self.assertRegex(self.warnings, "1 in /tmp/perf-1.map; .*--perf-basic-prof")

    def test_bytes_that_are_not_text_lose_no_sample(self):
        self.put("tmp/perf-1.map", b"1000 10 a\xff\x1b[2Jb\n")
        args = self.save(self.anonymous(0x1000))
        self.assertEqual([row["self"] for row in self.rows("top", *args)], [1])
        self.assertNotIn("\x1b", self.run_program("top", *args).stdout)

    def test_the_files_of_perf_inject_are_named_as_a_map_is(self):
        self.build("-g0")
        self.tool("objcopy", "--redefine-sym", "hidden=JS:*f /a.js:3:9", "lib.so", "jitted-1-7.so")
        self.assertEqual(self.stacks(self.recorded(["in_hidden"], path="/jitted-1-7.so")), {"f": 1})


TEXT, MODULE = 0xFFFFFFFF81000000, 0xFFFFFFFFC0000000
KALLSYMS = f"""\
{TEXT:x} T _text
{TEXT + 0x100:x} T syscall
{TEXT + 0x200:x} t read
{TEXT + 0x300:x} D data
{MODULE:x} t probe\t[snd_pcm]
"""


class Kernel(PerfCase):
    def recorded(self, shift=0):
        recording = Recording()
        recording.map("[kernel.kallsyms]_text", TEXT + shift, 0x1000, TEXT + shift, misc=pf.KERNEL)
        recording.map("/lib/snd-pcm.ko.xz", MODULE, 0x1000, misc=pf.KERNEL)
        chain = [pf.IN_KERNEL, TEXT + shift + 0x200, TEXT + shift + 0x200, pf.IN_USER, pf.CODE["a"]]
        recording.sample(chain)
        recording.sample([pf.IN_KERNEL, MODULE + 4], 10)
        recording.sample([pf.IN_KERNEL, TEXT + shift + 0x304], 100)
        return recording

    def test_kallsyms_by_its_flag_or_in_the_symfs(self):
        want = {"a;syscall;read": 1, "probe": 10, "[kernel.kallsyms]+0x304": 100}
        self.put("saved", KALLSYMS.replace("\n", "\r\n").encode("utf-8-sig"))
        self.assertEqual(self.stacks(self.recorded(), "--kallsyms", "saved"), want)
        self.put("proc/kallsyms", KALLSYMS)
        self.assertEqual(self.stacks(self.recorded()), want)

    def test_kallsyms_of_another_boot_names_the_kernel_but_no_module(self):
        self.put("saved", KALLSYMS)
        want = {"a;syscall;read": 1, "snd-pcm.ko.xz+0x4": 10, "[kernel.kallsyms]+0x304": 100}
        self.assertEqual(self.stacks(self.recorded(0x200000), "--kallsyms", "saved"), want)

    def test_another_machine_s_kernel_is_not_named_after_ours(self):
        self.symfs = ()
        self.assertIn("[kernel.kallsyms]+0x304", self.stacks(self.recorded()))
        self.assertIn("--kallsyms FILE", self.warnings)

    def test_a_bpf_program_is_named_by_its_record(self):
        recording = Recording()
        recording.add(pf.KSYMBOL, pf.words(MODULE, 64 | 1 << 32) + pf.padded("bpf_prog_x"))
        recording.sample([pf.IN_KERNEL, MODULE + 63])
        self.assertEqual(self.stacks(recording), {"bpf_prog_x": 1})

    def test_kallsyms_of_no_use_is_an_error(self):
        self.put("hidden", "0000000000000000 T _text\n")
        self.put("other", KALLSYMS + "Dear reader,\n")
        for path, cause in (("hidden", "as root"), ("other", "line 6"), ("missing", "missing")):
            self.assertIn(cause, self.refusal(recording_of("a"), "--kallsyms", path))
