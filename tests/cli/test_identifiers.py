"""The names of a script's functions, and what happens when its source is not the one that ran."""

import codecs
import json
import os
import shutil
import subprocess
import unittest

from node_project import MARK, Project, cpuprofile, frame, frames
from program import NO_JAVASCRIPT

SOURCE = """^^'use strict'; function load^load^() {}
class Cart {
  /* 😀 é */ add^add^(item) { items.map(^^x => x); }
}
"""
NAMES = [
    "./a.js {root}",
    "./a.js {root}.{function:load}",
    "./a.js {root}.{class:Cart}.{method:add}",
    "./a.js {root}.{class:Cart}.{method:add}.{functionExpression:(anonymous:0)}",
]
RECORDED = ["./a.js {root}", "./a.js {load:1:28}", "./a.js {add:3:17}", "./a.js {(anonymous):3:36}"]


class Names(Project):
    def test_they_survive_edits_elsewhere(self):
        self.assertEqual(self.place(self.write("a.js", SOURCE)), NAMES)
        edited = SOURCE.replace("class Cart {", "if (a) { b() }\n\nclass Cart { clear() {}\n")
        self.assertEqual(self.place(self.write("a.js", edited)), NAMES)

    def test_a_source_as_people_save_it(self):
        functions, text = self.write("a.js", SOURCE), MARK.sub("", SOURCE)
        forms = [text.replace("\n", end).encode() for end in ["\r\n", "\r"]]
        for form in [*forms, codecs.BOM_UTF8 + text.encode(), text.encode("utf-16")]:
            (self.folder / "a.js").write_bytes(form)
            self.assertEqual(self.place(functions), NAMES)

    def test_a_byte_order_mark_that_v8_counted(self):
        self.assertEqual(
            self.place(self.write("a.js", "\ufefffunction load^load^() {}")), NAMES[1:2]
        )

    def test_a_function_at_the_very_start_is_not_the_root(self):
        self.assertEqual(self.place(self.write("a.js", "^^function load^load^() {}")), NAMES[:2])

    def test_positions_from_1_as_oaklean_exports_them(self):
        profile = json.loads(cpuprofile([self.write("a.js", SOURCE)], [1]))
        for node in profile["nodes"]:
            node["callFrame"]["lineNumber"] += 1
            node["callFrame"]["columnNumber"] += 1
        rows = self.attribute(json.dumps(profile), "--where", "scope=project")
        self.assertCountEqual([f"{row['file']} {row['function']}" for row in rows], NAMES)

    def test_code_with_no_file(self):
        functions = [
            *self.write("a.js", "^^"),
            frame("Module._extensions..js", "node:internal/modules/cjs/loader", 3, 4),
            frame("(garbage collector)"),
            frame(r"RegExp: a.b"),
            frame("$add", "wasm://wasm/00c0ffee", 0, 50),
            {**frame("evaluated", "", 0, 9), "scriptId": "77"},
        ]
        self.assertEqual(
            self.place(functions, columns=["scope", "file", "function"])[1:],
            [
                "lang_internal node:internal/modules/cjs/loader {Module}.{_extensions}.{.js}",
                "lang_internal - {(garbage collector)}",
                "lang_internal - RegExp: a.b",
                "extern ./wasm/00c0ffee $add",
                "project ./<unknown-scripts>/77 {evaluated:1:10}",
            ],
        )

    def test_only_named_files_are_read_and_any_number_of_threads_agree(self):
        self.write("unused.js", "} not a script {")
        stacks = [self.write(f"{n}.js", SOURCE + ("let = = ;" if n % 9 else "")) for n in range(40)]
        profile = cpuprofile(stacks, [1] * len(stacks))
        alone = self.attribute(profile, "--jobs", "1"), self.warnings
        self.assertEqual((self.attribute(profile, "--jobs", "7"), self.warnings), alone)
        self.assertIn("35 such problems in all", self.warnings)
        self.assertEqual(self.warnings.count("\n"), 6)

    @unittest.skipUnless(shutil.which("node"), "Node is not installed")
    def test_a_real_recording(self):
        self.write(
            "a b.mjs",
            """function spin() { for (const end = Date.now() + 30; Date.now() < end; ); }
            class Cart { items = spin(); get size() { return spin(); } }
            new Cart().size;
            await (async () => spin())();""",
        )
        # Without --no-opt, V8 may inline a function and take no sample of it.
        record = ["node", "--no-opt", "--cpu-prof", "--cpu-prof-name=p", "a b.mjs"]
        subprocess.run(record, cwd=self.folder, check=True)
        rows = self.attribute((self.folder / "p").read_text(), "--where", "file=./a b.mjs")
        self.assertEqual(self.warnings, "")
        parts = ["{function:spin}", "{class:Cart}", "{class:Cart}.{get:size}"]
        parts.append("{functionExpression:(anonymous:0)}")
        self.assertLessEqual(
            {row["function"] for row in rows}, {"{root}", *("{root}." + part for part in parts)}
        )
        self.assertIn("{root}.{function:spin}", [row["function"] for row in rows])


class OtherSources(Project):
    def test_a_missing_file(self):
        functions = frames((self.folder / "a.js").as_uri(), SOURCE)
        warning = "a.js: the file is not here.*--path-map"
        self.assertEqual(self.place(functions, warning=warning), RECORDED)
        os.mkfifo(self.folder / "a.js")
        self.assertEqual(self.place(functions, warning=warning), RECORDED)

    def test_a_moved_project_gets_the_flag_to_add(self):
        self.write("a.js", SOURCE)
        functions = frames("file:///srv/old%20app/a.js", SOURCE)
        self.place(functions, warning=f"add --path-map '/srv/old app={self.folder}'")
        self.assertEqual(self.place(functions, "--path-map", "/srv/old app=."), NAMES)

    def test_recorded_on_windows_or_in_a_browser(self):
        self.write("a.js", SOURCE)
        for url, start in [
            ("file:///C:/app/a.js", r"C:\app"),
            ("https://app.test/js/a.js?v=2", "https://app.test/js"),
        ]:
            self.assertEqual(self.place(frames(url, SOURCE), "--path-map", f"{start}=."), NAMES)

    def test_a_function_that_has_moved_does_not_get_the_name_of_another(self):
        functions = self.write("a.js", SOURCE)
        self.write("a.js", SOURCE.replace("add^add^", "sub"))
        warning = "a.js: line 3: no function add starts at column 17; 1 of 4 .* record again"
        self.assertEqual(self.place(functions, warning=warning)[1:3], [NAMES[1], RECORDED[2]])

    def test_if_most_have_moved_none_is_trusted(self):
        functions = self.write("a.js", SOURCE)[1:]
        self.write("a.js", "\n\n" + " " * 35 + "other => 1")
        self.assertEqual(self.place(functions, warning="2 of 3 .* all go by"), RECORDED[1:])

    def test_typescript_that_was_compiled_in_memory(self):
        self.write("a.ts", "function load(path: string) {}")
        functions = frames((self.folder / "a.ts").as_uri(), "'use strict';function load^load^(p){}")
        self.assertEqual(
            self.place(functions, warning="compiled in memory"), ["./a.ts {load:1:27}"]
        )

    def test_a_syntax_error(self):
        functions = self.write("a.js", SOURCE + "let = = 1 2;\n")
        self.assertEqual(self.place(functions, warning="a.js: line 5: a syntax error"), NAMES)

    def test_nesting_beyond_the_limit(self):
        functions = self.write("a.js", "f = ^f^" + "a => " * 5000 + "1")
        self.assertEqual(self.place(functions, warning="deeper than 4096"), ["./a.js {f:1:5}"])

    def test_a_build_names_functions_or_says_what_it_lacks(self):
        profile = cpuprofile([self.write("a.js", SOURCE)[1:2]], [1])
        done = self.run_program("report", "attribution", "-", stdin=profile)
        if NO_JAVASCRIPT in done.stderr:
            self.assertIn("install npm", done.stderr)
            self.assertIn("{load:1:28}", done.stdout)
        else:
            self.assertIn("{root}.{function:load}", done.stdout)
