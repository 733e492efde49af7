"""Writes a man page for the program and for each command: man.py DESCRIBE FOLDER."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from interface import Command, Program, load

# Unless escaped, these may be typeset as characters that a shell does not take.
ESCAPES = str.maketrans(
    {"\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", '"': r"\(dq", "~": r"\(ti", "^": r"\(ha"}
)


def roff(text: str) -> str:
    return (r"\&" if text.startswith(".") else "") + text.translate(ESCAPES)


def bold(text: str) -> str:
    return rf"\fB{roff(text)}\fR"


def entry(term: str, doc: str) -> str:
    return f".TP\n{term}\n{roff(doc)}"


def head(program: Program, name: str, summary: str, usage: str, details: str) -> Iterator[str]:
    yield f'.TH {roff(name.upper())} 1 "" "tracemill {program.version}" "User Commands"'
    yield ".nh\n.ad l"
    yield f".SH NAME\n{roff(name)} \\- {roff(summary)}"
    yield f".SH SYNOPSIS\n{usage}"
    yield f".SH DESCRIPTION\n{roff(details)}"


def options(program: Program, groups: int, has_target: bool = False) -> Iterator[str]:
    if not groups:
        return
    yield ".SH OPTIONS"
    for section in program.sections:
        if section.groups & groups:
            yield f".SS {roff(section.text.removesuffix(':'))}"
        for flag in program.flags_in(section.groups & groups, has_target):
            value = rf" \fI{roff(flag.value)}\fR" if flag.value else ""
            names = ", ".join(map(bold, flag.names))
            yield entry(names + value + "..." * flag.repeats, flag.doc)
    if notes := [roff(note.text) for note in program.notes if note.groups & groups]:
        yield ".SH NOTES\n" + "\n.PP\n".join(notes)


def example(command: Command, words: str) -> str:
    return entry(bold(f"tracemill {command.name} {words}"), command.examples[words])


def tables(program: Program) -> Iterator[str]:
    yield ".SH TABLES"
    for table in program.tables:
        groupings = f"; --by {'|'.join(table.groupings)}" if table.groupings else ""
        yield f".SS {roff(table.name)}\n{roff(table.doc + groupings)}"
        for name, doc in table.columns.items():
            yield f".TP 24\n{bold(name)}\n" + (roff(doc) if doc else r"\&")


def program_page(program: Program) -> Iterator[str]:
    usage = bold("tracemill") + " COMMAND [OPERAND]... [FLAG]..."
    yield from head(program, "tracemill", "analyse traces and profiles", usage, program.summary)
    yield ".SH COMMANDS"
    for command in program.commands:
        yield entry(f"{bold(command.name)} {roff(command.operands)}", command.summary)
    yield from options(program, program.shared_groups | program.own_groups)
    yield ".SH EXAMPLES"
    for command in program.commands:
        yield example(command, next(iter(command.examples)))
    yield ".SH SEE ALSO"
    yield ",\n".join(bold(f"tracemill-{command.name}") + "(1)" for command in program.commands)
    yield ".PP\nThe full manual is in \\fIshare/doc/tracemill\\fR, under the same prefix."


def command_page(program: Program, command: Command) -> Iterator[str]:
    words = [roff(command.operands)]
    if command.groups:
        words.insert(0 if command.has_target else 1, "[FLAG]...")
    usage = " ".join([bold(f"tracemill {command.name}"), *words])
    yield from head(program, f"tracemill-{command.name}", command.summary, usage, command.details)
    yield from options(program, command.groups, command.has_target)
    yield ".SH EXAMPLES"
    yield from (example(command, words) for words in command.examples)
    if command.name == "tables":
        yield from tables(program)
    related = ["tracemill", "tracemill-tables"] if "TABLE" in command.operands else ["tracemill"]
    yield ".SH SEE ALSO\n" + ",\n".join(bold(name) + "(1)" for name in related)


def main() -> None:
    program, folder = load(sys.argv[1]), Path(sys.argv[2])
    pages = {f"tracemill-{each.name}": command_page(program, each) for each in program.commands}
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, lines in {"tracemill": program_page(program), **pages}.items():
        (folder / f"{name}.1").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
