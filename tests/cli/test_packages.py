"""Whose code a file is: in the layouts of package managers, by configuration, and if native."""

import json
import zipfile

from node_project import MARK, Project, cpuprofile, frames
from pprof_file import field

SCRIPT = "function f^f^() {}"


class Layout(Project):
    def script(self, path):
        return self.write(path, SCRIPT)

    def package(self, folder, name, version):
        self.write_package(folder, name, version)
        return self.script(f"{folder}/lib/i.js")

    def owners(self, functions, *flags, **named):
        """Some code of the project's own is added, so that there is no warning of its lack."""
        functions = self.script("app/main.js") + functions
        return self.place(functions, *flags, columns=["module", "file"], **named)[1:]


class Managers(Layout):
    def test_npm(self):
        self.write("node_modules/a/lib/package.json", '{"type": "module"}')
        functions = [
            *self.package("node_modules/a", "a", "1.0.0"),
            *self.package("node_modules/a/node_modules/@s/b", "@s/b", "2.0.0"),
            *self.package("node_modules/@s/b", "@s/b", "3.0.0"),
            *self.package("node_modules/alias", "real", "4.0.0"),
            *self.script("node_modules/.cache/built.js"),
            *self.script("node_modules/loose/i.js"),
        ]
        packages = ["a@1.0.0", "@s/b@2.0.0", "@s/b@3.0.0", "real@4.0.0"]
        self.assertEqual(
            self.owners(functions),
            [f"{package} ./lib/i.js" for package in packages]
            + ["{self} ./node_modules/.cache/built.js", "{self} ./node_modules/loose/i.js"],
        )

    def test_pnpm(self):
        store = "node_modules/.pnpm/a@1.0.0_peer@2.0.0/node_modules/a"
        functions = self.package(store, "a", "1.0.0")
        (self.folder / "node_modules/a").symlink_to(self.folder / store)
        functions += frames((self.folder / "node_modules/a/lib/i.js").as_uri(), SCRIPT)
        self.assertEqual(self.owners(functions), ["a@1.0.0 ./lib/i.js"] * 2)

    def test_yarn_keeps_packages_in_zip_files(self):
        name = "a-npm-1.0.0-0123456789-abcdef0123.zip"
        (self.folder / ".yarn/cache").mkdir(parents=True)
        with zipfile.ZipFile(self.folder / ".yarn/cache" / name, "w", zipfile.ZIP_DEFLATED) as file:
            file.writestr("node_modules/a/package.json", '{"name": "a", "version": "1.0.1"}')
            file.writestr("node_modules/a/i.js", MARK.sub("", SCRIPT))
        functions = self.script("main.js")
        for folder in ["cache", "__virtual__/a-virtual-1f/0/cache"]:
            url = (self.folder / ".yarn" / folder / name / "node_modules/a/i.js").as_uri()
            functions += frames(url, SCRIPT)
        self.assertEqual(
            self.place(functions, columns=["module", "file", "function"])[1:],
            ["a@1.0.1 ./i.js {root}.{function:f}"] * 2,
        )

    def test_yarns_loader_is_not_the_project(self):
        self.assertEqual(self.owners(self.script(".pnp.cjs")), ["yarn ./.pnp.cjs"])

    def test_a_workspace_is_the_project_if_it_lies_in_it(self):
        self.write_package(".", "all", "0.0.0")
        self.write("libs/util/lib/package.json", '{"type": "module"}')
        functions = self.package("libs/util", "@s/util", "1.0.0") + self.script("tools/x.js")
        self.assertEqual(
            self.owners(functions), ["{self} ./libs/util/lib/i.js", "{self} ./tools/x.js"]
        )
        self.assertEqual(
            self.owners(functions, "--project", "app"),
            ["@s/util@1.0.0 ./lib/i.js", "{self} ../tools/x.js"],
        )

    def test_the_project_may_be_an_installed_package(self):
        functions = self.package("node_modules/a", "a", "1") + self.package(
            "node_modules/b", "b", "2"
        )
        self.assertEqual(
            self.owners(functions, "--project", "node_modules/a"),
            ["{self} ./lib/i.js", "b@2 ./lib/i.js"],
        )

    def test_packages_that_are_not_here_go_by_their_paths(self):
        folders = {
            "node_modules/@s/a": "@s/a",
            "node_modules/.pnpm/@s+b@1.2.3_peer@4.0.0/node_modules/@s/b": "@s/b@1.2.3",
            ".yarn/cache/c-npm-2.0.0-rc.1-0123456789-abcdef0123.zip/node_modules/c": "c@2.0.0-rc.1",
        }
        functions = [frames(f"file:///none/{folder}/i.js", SCRIPT)[0] for folder in folders]
        self.assertEqual(
            self.owners(functions, warning="not here"),
            [f"{package} ./i.js" for package in folders.values()],
        )

    def test_a_damaged_manifest(self):
        self.write("node_modules/a/package.json", '{"name": ')
        warning = "node_modules/a/package.json: line 1: .*install the package again"
        self.assertEqual(
            self.owners(self.script("node_modules/a/i.js"), warning=warning), ["a ./i.js"]
        )


class Configuration(Layout):
    def test_it_sets_the_root_and_the_identifier(self):
        identifier = "11111111-2222-4333-8444-555555555555"
        self.write(".oaklean", '// Ours.\n{"extends": "conf/base"}')
        settings = {"exportOptions": {"rootDir": "../app"}}
        self.write(
            "conf/base", json.dumps({**settings, "projectOptions": {"identifier": identifier}})
        )
        functions = self.script("app/lib/a.js")
        for flags in [[], ["--project", "app/lib"]]:
            self.assertEqual(self.owners(functions, *flags), ["{self} ./lib/a.js"])
        done = self.run_program(
            "export", "-", "--to", "oak-json", stdin=cpuprofile([functions], [1])
        )
        self.assertEqual(json.loads(done.stdout)["projectMetaData"]["projectID"], identifier)

    def test_a_bad_one_stops_attribution_alone(self):
        self.write(".oaklean", '{\n"exportOptions": {"rootDir": 1}}')
        done = self.run_program("report", "attribution", "-", stdin="a 1\n", status=1)
        self.assertRegex(done.stderr, ".oaklean: line 2: rootDir must be a string; correct")
        self.run_program("top", "-", stdin="a 1\n")

    def test_a_project_that_is_no_folder(self):
        self.script("a.js")
        for path in ["gone", "a.js"]:
            args = ["report", "attribution", "-", "--project", path]
            done = self.run_program(*args, stdin="a 1\n", status=1)
            self.assertRegex(done.stderr, f"{path}: .*give --project the folder")


def pprof(functions):
    """Function N, a name with its file and its binary, has one sample that weighs N."""
    texts = ["", "samples", "count", *(text for function in functions for text in function)]
    profile = field(1, field(1, 1) + field(2, 2))
    for n in range(1, len(functions) + 1):
        profile += field(2, field(1, n) + field(2, n))
        profile += field(3, field(1, n) + field(5, 3 * n + 2))
        profile += field(4, field(1, n) + field(2, n) + field(4, field(1, n)))
        profile += field(5, field(1, n) + field(2, 3 * n) + field(4, 3 * n + 1))
    return profile + b"".join(field(6, text.encode()) for text in texts)


class Native(Project):
    def owners(self, functions, *flags):
        rows = self.attribute(pprof(functions), "--sort", "self:asc", *flags)
        return [f"{row['scope']} {row['module']} {row['file']}" for row in rows]

    def test_the_source_file_decides_and_else_the_binary(self):
        self.write("src/b.c", "")
        own, libc = f"{self.folder}/app", "/none/lib/libc.so.6"
        cases = [
            (f"{self.folder}/build/../src/a.c", "/none/app", "project {self} ./src/a.c"),
            ("src/b.c", "/none/app", "project {self} ./src/b.c"),
            ("", own, "project {self} ./app"),
            ("made/c.c", own, "project {self} made/c.c"),
            ("/none/include/vector", own, "extern app /none/include/vector"),
            ("malloc/malloc.c", libc, "extern libc.so.6 malloc/malloc.c"),
            ("", libc, "extern libc.so.6 None"),
            ("", "", "extern [unknown] None"),
        ]
        got = self.owners([("f", file, binary) for file, binary, _ in cases])
        self.assertEqual((got, self.warnings), ([owner for _, _, owner in cases], ""))

    def test_the_packages_of_other_languages(self):
        self.write_package("node_modules/a", "a", "1.0.0")
        cases = {
            "/go/pkg/mod/x.test/!big/y@v1.2.0/z.go": "extern x.test/Big/y@v1.2.0 ./z.go",
            "x.test/w@v0.1.0/z.go": "extern x.test/w@v0.1.0 ./z.go",
            "/c/registry/src/i-1f/sha-1-0.9.8/src/lib.rs": "extern sha-1@0.9.8 ./src/lib.rs",
            f"{self.folder}/.venv/lib/site-packages/yaml/scan.py": "extern yaml ./scan.py",
            "/none/dist-packages/six.py": "extern six ./six.py",
            f"{self.folder}/node_modules/a/i.js": "extern a@1.0.0 ./i.js",
        }
        self.assertEqual(self.owners([("f", file, "") for file in cases]), list(cases.values()))
        self.assertEqual(
            self.owners([("runtime.mallocgc", "malloc.go", "")]), ["lang_internal {go} malloc.go"]
        )

    def test_built_elsewhere(self):
        self.write("src/a.c", "")
        functions = [
            ("main", "/ci/src/a.c", f"{self.folder}/app"),
            ("_start", "", f"{self.folder}/app"),
        ]
        self.owners(functions)
        self.assertIn(f"add --path-map '/ci={self.folder}'", self.warnings)
        self.assertEqual(
            self.owners(functions, "--path-map", "/ci=.")[0], "project {self} ./src/a.c"
        )

    def test_names_alone_tell_nothing(self):
        self.assertEqual(self.attribute("a 1\n")[0]["scope"], "extern")
        self.assertIn("names no source file and no binary", self.warnings)
