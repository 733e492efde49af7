"""From the scripts that ran to the sources that they were built from."""

import base64
import json

from node_project import MARK, Project, source_map

ORIGINAL = """namespace Shop {
  export function total^^(items: Item[]) {
    return items.map(^^(item: Item) => item.price);
  }
}
"""
COMPILED = "var S;(function(e){function t^t^(n){return n.map(^^r=>r.price)}e.total=t})(S||={});"
TOTAL = "{root}.{scope:(namespace:Shop:0)}.{function:total}"
MAPPED = [f"./src/a.ts {TOTAL}", f"./src/a.ts {TOTAL}.{{functionExpression:(anonymous:0)}}"]
T = "{root}.{functionExpression:(anonymous:0)}.{function:t}"
UNMAPPED = [f"./dist/a.js {T}", f"./dist/a.js {T}.{{functionExpression:(anonymous:0)}}"]


class Built(Project):
    def setUp(self):
        super().setUp()
        self.write("src/a.ts", ORIGINAL)

    def script(self, url, path="dist/a.js", compiled=COMPILED):
        return self.write(path, f"{compiled}\n//# sourceMappingURL={url}\n")

    def build(self, source="../src/a.ts", path="dist/a.js", **members):
        self.write(f"{path}.map", source_map(COMPILED, {source: ORIGINAL}, **members))
        return self.script("a.js.map", path)


class Found(Built):
    def test_beside_the_script(self):
        self.assertEqual(self.place(self.build()), MAPPED)

    def test_inline(self):
        text = source_map(COMPILED, {"../src/a.ts": ORIGINAL})
        url = "data:application/json;base64," + base64.b64encode(text.encode()).decode()
        self.assertEqual(self.place(self.script(url)), MAPPED)

    def test_in_another_folder(self):
        for source in ["../../src/a.ts", "../src/a.ts"]:
            self.write("dist/the maps/a.map", source_map(COMPILED, {source: ORIGINAL}))
            self.assertEqual(self.place(self.script("the%20maps/a.map?v=1")), MAPPED)

    def test_as_tools_spell_a_source(self):
        file = self.folder / "src/a.ts"
        spellings = [str(file), file.as_uri(), r"..\src\a.ts", "../src/%61.ts"]
        for source in [*spellings, "webpack://shop/./src/a.ts?3f"]:
            self.assertEqual(self.place(self.build(source)), MAPPED)
        self.assertEqual(self.place(self.build("a.ts", sourceRoot="../src")), MAPPED)
        self.assertEqual(self.place(self.build("/ci/src/a.ts"), "--path-map", "/ci=."), MAPPED)

    def test_webpack_in_a_workspace(self):
        self.write_package("shop", "shop", "1.0.0")
        self.write("shop/src/a.ts", ORIGINAL)
        functions = self.build("webpack://shop/./src/a.ts", "shop/dist/a.js")
        self.assertEqual(self.place(functions)[0], f"./shop/src/a.ts {TOTAL}")

    def test_a_map_as_people_save_it(self):
        functions, file = self.build(), self.folder / "dist/a.js.map"
        text = json.dumps(json.loads(file.read_text()), indent=2).replace("\n", "\r\n")
        for encoding in ["utf-8-sig", "utf-16"]:
            file.write_bytes(text.encode(encoding))
            self.assertEqual(self.place(functions), MAPPED)

    def test_a_checkout_may_change_line_ends(self):
        content = MARK.sub("", ORIGINAL).replace("\n", "\r\n")
        self.assertEqual(self.place(self.build(sourcesContent=[content])), MAPPED)

    def test_a_bundle_is_taken_apart(self):
        library = "^^function pad^^(text) {}"
        self.write("node_modules/pad/index.js", library)
        self.write_package("node_modules/pad", "pad", "2.0.0")
        bundle = "^^function p^p^(t){}" + COMPILED + "\nfunction helper^helper^(){}"
        sources = {"../node_modules/pad/index.js": library, "../src/a.ts": ORIGINAL}
        self.write("dist/a.map", source_map(bundle, sources))
        self.assertEqual(
            self.place(
                self.script("a.map", compiled=bundle), columns=["module", "file", "function"]
            ),
            [
                "{self} ./dist/a.js {root}",
                "pad@2.0.0 ./index.js {root}.{function:pad}",
                *(f"{{self}} {name}" for name in MAPPED),
                "{self} ./dist/a.js {root}.{function:helper}",
            ],
        )


class NotFollowed(Built):
    def test_a_missing_map(self):
        warning = "dist/gone.map: the source map is not here"
        self.assertEqual(self.place(self.script("gone.map"), warning=warning), UNMAPPED)

    def test_a_missing_source(self):
        warning = r"dist/a.js: its source \.\./gone.ts is not here"
        self.assertEqual(self.place(self.build("../gone.ts"), warning=warning), UNMAPPED)

    def test_a_damaged_map(self):
        functions = self.build(mappings="AAAA,!")
        warning = "dist/a.js.map: line 1: `mappings` has a bad segment .* built again"
        self.assertEqual(self.place(functions, warning=warning), UNMAPPED)
        self.assertEqual(self.place(self.script("data:;base64,!"), warning="base64"), UNMAPPED)

    def test_a_source_that_has_changed(self):
        warning = "src/a.ts: it has changed since dist/a.js was built"
        functions = self.build(sourcesContent=["function older() {}"])
        self.assertEqual(self.place(functions, warning=warning), UNMAPPED)
        self.write("src/a.ts", "function shorter() {}")
        self.assertEqual(self.place(self.build(), warning=warning), UNMAPPED)

    def test_a_source_that_is_no_script(self):
        self.write("src/a.vue", ORIGINAL)
        self.assertEqual(self.place(self.build("../src/a.vue")), UNMAPPED)

    def test_a_source_that_its_script_has_replaced(self):
        self.assertEqual(self.place(self.build("a.js"), warning="a.js is not here"), UNMAPPED)

    def test_a_package_is_never_mapped_to_the_project(self):
        self.write_package("node_modules/shop", "shop", "1.0.0")
        own = self.write("main.js", "^^")
        for source in ["webpack://shop/./src/a.ts", "../../../src/a.ts"]:
            functions = own + self.build(source, "node_modules/shop/dist/a.js")
            self.assertEqual(self.place(functions)[1:], UNMAPPED)
        functions = own + self.script("unpublished.map", "node_modules/shop/dist/a.js")
        self.assertEqual(self.place(functions)[1:], UNMAPPED)
