"""Makes what `xctrace export` writes."""

from dataclasses import dataclass
from xml.sax.saxutils import escape, quoteattr

from program import Case

START_DATE = "2023-08-27T18:29:22.702+02:00"
START_NS = 1693153762702 * 10**6

LAYOUTS = ("addresses", "frames", "wrapped", "tagged")
LEADING_COLUMNS = ("time", "thread", "process", "core", "thread-state")
COLUMNS = {
    "time-profile": (*LEADING_COLUMNS, "weight", "stack"),
    "cpu-profile": (*LEADING_COLUMNS, "weight", "stack"),
    "counters-profile": (*LEADING_COLUMNS, "stack", "weight", "counters-array"),
}


@dataclass(frozen=True)
class Frame:
    name: str
    address: int = 0x1001
    binary: str | None = None
    source: tuple[str, int] | None = None


@dataclass(frozen=True)
class Row:
    stack: tuple | None = ("main",)  # root first, as frames or their names
    weight: int | None = 1000
    time: int = 5000
    counts: tuple = ()
    thread: str = "Main Thread  0x7 (a.out, pid: 3)"
    tid: int = 7
    pid: int = 3
    core: int = 0


def element(tag, *content, **attributes):
    """CONTENT is one text, or elements."""
    return (tag, tuple(attributes.items()), content)


def frame_element(frame):
    children = []
    if frame.binary:
        children.append(element("binary", name=frame.binary.split("/")[-1], path=frame.binary))
    if frame.source:
        children.append(element("source", element("path", frame.source[0]), line=frame.source[1]))
    return element("frame", *children, name=frame.name, addr=hex(frame.address))


def stack_element(stack, layout, process):
    if stack is None:
        return element("sentinel")
    frames = [Frame(item) if isinstance(item, str) else item for item in reversed(stack)]
    if layout == "addresses":
        lists = [str(frames[0].address), " ".join([*(str(f.address) for f in frames[1:]), "0"])]
        pairs = [item for text in lists for item in (process, element("text-addresses", text))]
        return element("backtrace", *pairs, fmt=f"{frames[0].name} ← ({len(frames)} other frames)")
    frames = map(frame_element, frames)
    if layout == "wrapped":
        return element("tagged-backtrace", element("backtrace", *frames), element("uint64", "0"))
    return element("tagged-backtrace" if layout == "tagged" else "backtrace", *frames)


def schema_text(name, columns):
    cols = "".join(f"<col><mnemonic>{c}</mnemonic><name>A name</name></col>" for c in columns)
    return f'<schema name="{name}">{cols}</schema>'


class Writer:
    """Gives each value an id when it first occurs, and refers to that afterwards."""

    def __init__(self):
        self.ids = {}

    def spell(self, item):
        if not isinstance(item, tuple):
            return escape(str(item))
        tag, attributes, content = item
        if item in self.ids:
            return f'<{tag} ref="{self.ids[item]}"/>'
        if tag not in ("source", "sentinel"):
            self.ids[item] = len(self.ids) + 1
            attributes = (("id", self.ids[item]), *attributes)
        head = tag + "".join(f" {name}={quoteattr(str(value))}" for name, value in attributes)
        return f"<{head}>{''.join(map(self.spell, content))}</{tag}>" if content else f"<{head}/>"

    def row(self, row, columns, layout, weight_tag):
        process = element("process", element("pid", row.pid), fmt=f"a.out ({row.pid})")
        cells = {
            "time": element("sample-time", row.time, fmt="00:00.000.000"),
            "thread": element("thread", element("tid", row.tid), process, fmt=row.thread),
            "process": process,
            "core": element("core", row.core),
            "thread-state": element("thread-state", "Running"),
            "weight": element("sentinel")
            if row.weight is None
            else element(weight_tag, row.weight),
            "stack": stack_element(row.stack, layout, process),
            "counters-array": element("pmc-events", " ".join(map(str, row.counts))),
        }
        return f"<row>{''.join(self.spell(cells[column]) for column in columns)}</row>\n"

    def node(self, rows, schema="time-profile", layout="frames", weight_tag=None, place=(1, 1)):
        weight_tag = weight_tag or ("cycle-weight" if schema == "cpu-profile" else "weight")
        columns = COLUMNS.get(schema, COLUMNS["time-profile"])
        body = "".join(self.row(row, columns, layout, weight_tag) for row in rows)
        xpath = "//trace-toc[1]/run[{}]/data[1]/table[{}]".format(*place)
        return f"<node xpath='{xpath}'>{schema_text(schema, columns)}\n{body}</node>"


def document(*nodes):
    """The first row is on line 3, and each has a line."""
    return f'<?xml version="1.0"?>\n<trace-query-result>{"".join(nodes)}</trace-query-result>\n'


def table(rows, **settings):
    return document(Writer().node(rows, **settings))


def counters_entry(counters, event=None):
    """A table of a TOC, triggered by EVENT or else by time."""
    names = quoteattr(" ".join(f'"{name}"' for name in counters))
    trigger = 'trigger="time" sample-rate-micro-seconds="1000"'
    if event:
        trigger = f'trigger="pmi" pmi-event="&quot;{event}&quot;" pmi-threshold="5000"'
    return f'<table pmc-events={names} schema="counters-profile" {trigger}/>'


def toc_run(*entries, number=1, date=START_DATE):
    info = f"<info><summary><start-date>{date}</start-date></summary></info>"
    return f'<run number="{number}">{info}<data>\n{"".join(entries)}</data></run>'


def toc(*runs):
    return f'<?xml version="1.0"?>\n<trace-toc>{"".join(runs)}</trace-toc>\n'


class ExportCase(Case):
    def write(self, text, name="table.xml"):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return name

    def totals(self, *args):
        return {row["measure"]: row["total"] for row in self.rows("report", "measures", *args)}

    def stacks(self, *args):
        lines = self.run_program("export", *args, "--to", "folded", "-o", "-").stdout.splitlines()
        return {stack: int(weight) for stack, weight in (line.rsplit(" ", 1) for line in lines)}

    def refusal(self, *args):
        return self.run_program(*args, status=1).stderr
