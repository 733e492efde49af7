"""`export --to html`, read back by Python's parser of HTML."""

import re
from html.parser import HTMLParser

from kernel_trace import KernelCase
from program import EXAMPLE, ROOT

HOSTILE = '</style></title><script>alert("1")</script><img/src=x>&lt'


class Page(HTMLParser):
    """Has the set of its `tags` and attributes, its `text`, and each strip's bars by its label."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.strips = set(), [], {}
        self.feed(html)
        self.text = "\n".join(self.texts)

    def handle_starttag(self, tag, attrs):
        self.tags |= {tag, *dict(attrs)}
        if tag == "path":
            bars = re.findall(r"M(\d+) 16v-(\d+)H(\d+)", dict(attrs)["d"])
            strip = self.strips.setdefault(self.texts[-1], [])
            strip += [(int(left), int(right), int(height)) for left, height, right in bars]
            strip.sort()

    def handle_data(self, data):
        self.texts.append(data)


class Report(KernelCase):
    def export(self, *args, stdin=None):
        self.html = self.run_program("export", *args, "--to", "html", stdin=stdin).stdout
        page = Page(self.html)
        self.assertFalse(page.tags & {"script", "img", "link", "iframe", "src", "href"})
        self.assertNotRegex(self.html, r"url\(|@import")
        return page

    def test_it_tells_of_the_slow_request_and_its_cause(self):
        path = ROOT / "examples" / "kernel-ust.tar.xz"
        page = self.export(path)
        for row in self.rows("report", "overview", path):
            self.assertIn(row["finding"], page.texts)
        self.assertIn("waited for a timer in clock_nanosleep, during app:request id=57", page.text)
        self.assertLessEqual({"app:request", "CPU 0", "CPU 3", "server-1 (441)"}, set(page.strips))
        self.assertNotIn(str(ROOT), self.html)

    def test_with_no_spans_it_follows_the_longest_stall(self):
        stall = self.rows("report", "stalls", EXAMPLE, "--sort=max_ns", "--limit=1")[0]
        self.assertIn(f"by {stall['name']} ({stall['tid']})", self.export(EXAMPLE).text)
        first = self.html
        self.export(EXAMPLE, "--jobs=1", "--no-cache")
        self.assertEqual(self.html, first)

    def test_bars(self):
        # The trace lasts 100,000 ns, so a bar is 100 ns.
        self.given(
            """1000 cpu0 switch 0 7;  11000 cpu0 switch 7 0 S;  31000 cpu1 switch 0 8
            31050 cpu1 switch 8 0 S;  51000 cpu0 switch 0 7;  51001 cpu0 switch 7 0 S
            91000 cpu1 switch 0 8;  100999 cpu0 other"""
        )
        strips = self.export(self.trace).strips
        self.assertEqual(strips["CPU 0"], [(0, 100, 16), (500, 501, 2)])
        self.assertEqual(strips["CPU 1"], [(300, 301, 8), (900, 1000, 16)])

        page = self.export(self.trace, "--begin=6000", "--end=16000")
        self.assertEqual(page.strips, {"CPU 0": [(0, 500, 16)]})
        self.assertIn("only a selection", page.text)

    def test_a_picture_is_bounded_and_says_so(self):
        self.given(
            ";".join(f"{10 + n} cpu{n} switch 0 {100 + n}" for n in range(40)) + ";99 cpu0 x"
        )
        page = self.export(self.trace)
        self.assertEqual(len(page.strips), 32)
        self.assertIn("32 of 40 rows", page.text)
        self.assertIn("and 25 more rows", page.text)

    def test_losses_are_told_and_drawn(self):
        self.given("10 cpu0 switch 0 7; 20 cpu0 discard 5; 30 cpu0 switch 7 0")
        page = self.export(self.trace)
        self.assertIn("Lost", page.strips)
        for warning in self.warnings().splitlines():
            self.assertIn(warning.removeprefix("tracemill: warning: "), page.texts)

    def test_names_stay_text(self):
        page = self.export("-", stdin=f"main;{HOSTILE} 3\nmain;{'x' * 100000} 1\n")
        self.assertIn("Flame graph", page.texts)
        self.assertIn(HOSTILE, page.texts)
        self.assertLess(len(self.html), 30000)

        self.given("10 cpu0 switch 0 7 next_comm=<img/src>; 30 cpu0 switch 7 0 prev_comm=<img/src>")
        self.assertIn("<img/src>", self.export(self.trace).text)

    def test_flags_of_rows_are_refused(self):
        for flag in "--where=tid=1", "--name=a", "--limit=1", "--oak-version=1":
            done = self.run_program("export", EXAMPLE, "--to=html", flag, status=2)
            self.assertIn("does not apply to html", done.stderr)
