"""export --to svg, as a document. web/test has what it does in a browser."""

import re
from xml.etree import ElementTree

from pprof_file import Profile
from stacks_case import StacksCase

NAMESPACE = {"": "http://www.w3.org/2000/svg"}
ROW_HEIGHT = 18


class Graph:
    def __init__(self, data):
        self.root = ElementTree.fromstring(data)
        self.elements = self.root.findall("svg[@id='boxes']/svg", NAMESPACE)
        self.names = [box.findtext("text", None, NAMESPACE) for box in self.elements]
        self.title = self.root.findtext("title", None, NAMESPACE)
        self.notes = self.root.findtext("g/text[@id='notes']", None, NAMESPACE)

    def boxes(self):
        return [
            (name, int(box.get("y")) // ROW_HEIGHT, box.get("x"), box.get("width"))
            for name, box in zip(self.names, self.elements, strict=True)
        ]

    def box(self, name):
        return self.elements[self.names.index(name)]

    def details(self, name):
        return self.box(name).findtext("title", None, NAMESPACE).split("\n")

    def structure(self):
        return [(element.tag, sorted(element.attrib)) for element in self.root.iter()]


class Svg(StacksCase):
    def graph(self, *args, stdin=None):
        return Graph(self.export("svg", *args, stdin=stdin))

    def test_callees_lie_under_their_caller_in_order_of_name(self):
        graph = self.graph("-", stdin="main;parse 1\nmain;draw;fill 2\nmain 1\nidle 2\n")
        self.assertEqual(
            graph.boxes(),
            [
                ("all", 0, "0%", "100%"),
                ("idle", 1, "0%", "33.33333333%"),
                ("main", 1, "33.33333333%", "66.66666667%"),
                ("draw", 2, "33.33333333%", "33.33333333%"),
                ("fill", 3, "33.33333333%", "33.33333333%"),
                ("parse", 2, "66.66666667%", "16.66666667%"),
            ],
        )
        self.assertEqual(graph.details("main"), ["main", "total 4 (66.67%), self 1"])
        self.assertEqual((graph.title, graph.notes), ("standard input: samples, 6", ""))

    def test_the_lines_of_a_function_are_one_box_and_its_namesakes_are_not(self):
        profile = Profile("cpu/milliseconds")
        here, there = profile.function("f", "a.c", 3), profile.function("f", "b.c", 9)
        for line in [(here, 4), (here, 5), (there, 10)]:
            profile.sample([profile.location(line)], 2)
        graph = self.graph(self.write(bytes(profile)))
        self.assertEqual(graph.names, ["all", "f", "f"])
        self.assertEqual(graph.details("f")[1:], ["total 4.00 ms (66.67%), self 4.00 ms", "a.c:3"])

    def test_the_colour_says_whose_code_it_is(self):
        graph = self.graph(self.recording()[0])
        for name, hue in {"fib": "project", "insert": "package", "emit": "runtime"}.items():
            self.assertIn(hue, graph.box(name).get("class").split())

    def test_it_refers_to_no_other_file(self):
        text = self.export("svg", self.recording()[0]).decode()
        self.assertIsNone(re.search(r"href|src=|url\(|@import|<!DOCTYPE|<\?xml-stylesheet", text))

    def test_names_stay_text(self):
        def draw(text, file_name):
            profile = Profile()
            profile.add(1, {1: profile.string(text), 2: profile.string(text)})
            profile.sample([profile.location((profile.function(text, text), 0))], 1, 1)
            return self.graph(self.write(bytes(profile), file_name))

        plain = draw("f", "p").structure()
        cases = [
            "<&T as Debug>::fmt",
            "</text><script>f()</script>",
            "\"'/>]]><!--",
            "&lt;",
            "%s%n",
        ]
        escaped = {"a\nb\x01": "a\\nb\\x01", "\udcff\uffff\u202e": "\\xff\\uffff\\u202e"}
        for text, shown in ({text: text for text in cases} | escaped).items():
            with self.subTest(text):
                graph = draw(text, "<b>&.pprof")
                self.assertEqual(graph.structure(), plain)
                self.assertEqual(graph.details(shown)[::2], [shown, shown])
                self.assertTrue(graph.title.startswith(f"<b>&.pprof: {shown}, 1 "), graph.title)

    def test_a_long_name_is_cut_between_characters(self):
        self.assertEqual(self.graph("-", stdin=f"a;{'€' * 200} 1\n").names[2], "€" * 166 + "…")

    def test_negative_weights_keep_their_width(self):
        graph = self.graph("-", stdin="a;b -3\na;c 1\n")
        self.assertEqual(graph.boxes()[2:], [("b", 2, "0%", "75%"), ("c", 2, "75%", "25%")])
        self.assertEqual(graph.details("a")[1], "total -2 (100%), self 0")
        self.assertIn("negative", graph.notes)

    def test_an_empty_selection_says_so(self):
        graph = self.graph("-", stdin="a;b 0\n")
        self.assertEqual(graph.names, ["all"])
        self.assertIn("No sample", graph.notes)

    def test_a_deep_stack_is_cut_and_says_so(self):
        graph = self.graph("-", stdin="f;" * 99_999 + "leaf 3\n")
        self.assertEqual(graph.boxes()[-1], ("f", 1000, "0%", "100%"))
        self.assertIn("99,000 frames more than 1,000 calls deep", graph.notes)

    def test_the_narrowest_frames_are_left_out_and_counted(self):
        graph = self.graph("-", stdin="".join(f"main;f{n} {1000 + n}\n" for n in range(10_009)))
        self.assertEqual(set(graph.names), {"all", "main", *(f"f{n}" for n in range(10, 10_009))})
        self.assertIn("the 10 narrowest frames", graph.notes)
        graph = self.graph("-", stdin="a;wide 3000000\na;narrow 1\n")
        self.assertEqual(graph.names, ["all", "a", "wide"])
        self.assertIn("narrowest frame.", graph.notes)
