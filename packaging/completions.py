"""Prints a shell's completions: completions.py DESCRIBE TEMPLATE.

The template holds the logic. Its line `# @TABLES@` becomes what the program takes.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from shlex import quote

from interface import Command, Flag, Program, load

PATHS = {"PATH", "FILE", "DIR", "OLD", "NEW"}


@dataclass(frozen=True)
class Offer:
    """What may be typed in one place: some words, and perhaps a path."""

    words: list[str] = field(default_factory=list)
    has_paths: bool = False


def flags_of(program: Program, command: Command) -> list[Flag]:
    flags = program.flags_in(command.groups, command.has_target)
    return flags + [flag for flag in program.flags if flag.name == "--help"]


def value_offer(program: Program, command: Command, flag: Flag) -> Offer:
    match flag.name, command.name:
        case "--format", name:
            return Offer([f for f in program.formats if f != "babeltrace" or name == "events"])
        case "--to", "diff":
            return Offer(["svg"])
        case "--to", _:
            return Offer(program.exporters)
        case "--by", "stat":
            return Offer(["socket", "pmu"])
        case "--by", _:
            return Offer(sorted({by for table in program.tables for by in table.groupings}))
        case "--dialect", _:
            return Offer(program.dialects)
    return Offer(has_paths=flag.value in PATHS)


def operand_offers(program: Program, command: Command) -> list[Offer]:
    """One for each operand, up to any flag in the command's usage."""
    words = {
        "TABLE": [table.name for table in program.tables],
        "COMMAND": [each.name for each in program.commands],
        "ACTION": program.actions,
    }
    names = re.findall(r"\w+", command.operands.partition("-")[0])
    offers = [Offer(words.get(name, []), name in PATHS) for name in names]
    if command.operands.startswith("[TABLE]"):
        offers[0] = Offer(words["TABLE"], has_paths=True)
    return offers


def valued_flags(program: Program) -> str:
    return " ".join(name for flag in program.flags if flag.value for name in flag.names)


def bash(program: Program) -> Iterator[str]:
    def case(places: list[str], offer: Offer) -> Iterator[str]:
        if offer != Offer():
            pattern = " | ".join(map(quote, places))
            yield f"\t{pattern}) offer={quote(' '.join(offer.words))} paths={offer.has_paths:d} ;;"

    own = [flag.name for flag in program.flags_in(program.own_groups)]
    targeted = " ".join(command.name for command in program.commands if command.has_target)
    yield f"_tracemill_valued=' {valued_flags(program)} '"
    yield f"_tracemill_targeted=' {targeted} '"
    yield "_tracemill_offer() {\n\tcase $1 in"
    yield from case([" 0"], Offer([command.name for command in program.commands]))
    yield from case([" -"], Offer(own))
    for command in program.commands:
        flags = flags_of(program, command)
        yield from case([f"{command.name} -"], Offer([flag.name for flag in flags]))
        for position, offer in enumerate(operand_offers(program, command), 1):
            yield from case([f"{command.name} {position}"], offer)
        for flag in flags:
            places = [f"{command.name} {name}" for name in flag.names]
            yield from case(places, value_offer(program, command, flag))
    yield "\tesac\n}"


def zsh_action(offer: Offer) -> str:
    words = " ".join(offer.words)
    if offer.has_paths:
        return f'_alternative "words:table:({words})" files:file:_files' if words else "_files"
    return f"({words})" if words else " "


def zsh_specs(flag: Flag, offer: Offer) -> Iterator[str]:
    doc = re.sub(r"[][\\:]", r"\\\g<0>", flag.doc)
    times = "*" if flag.repeats else f"({' '.join(flag.names)})"
    label = (flag.value or "").replace(":", r"\:")
    for name in flag.names:
        equals = "=" if flag.value and name == flag.name else ""
        yield f"{times}{name}{equals}[{doc}]" + (f":{label}:{zsh_action(offer)}" if label else "")


def zsh(program: Program) -> Iterator[str]:
    def array(name: str, items: list[str]) -> str:
        return f"{name}=(\n" + "".join(f"\t{quote(item)}\n" for item in items) + ")"

    own = program.flags_in(program.own_groups)
    yield f"valued=({valued_flags(program)})"
    yield array("targeted", [command.name for command in program.commands if command.has_target])
    yield array("summaries", [f"{each.name}:{each.summary}" for each in program.commands])
    yield array("specs", [spec for flag in own for spec in zsh_specs(flag, Offer())])
    yield "_tracemill_specs() {\ncase $1 in"
    for command in program.commands:
        specs = [f": :{zsh_action(offer)}" for offer in operand_offers(program, command)]
        for flag in flags_of(program, command):
            specs += zsh_specs(flag, value_offer(program, command, flag))
        yield f"{command.name}) {array('specs', specs)} ;;"
    yield "esac\n}"


def fish_line(condition: str, *arguments: str) -> str:
    words = ["complete", "-c", "tracemill", "-n", f"__tracemill_at {condition}", *arguments]
    return " ".join(quote(word.replace("\\", "\\\\")) for word in words)


def fish_offer(offer: Offer) -> list[str]:
    words = ["-a", " ".join(offer.words)] if offer.words else []
    return [*words, "-F" if offer.has_paths else "-f"]


def fish_flag(flag: Flag) -> list[str]:
    return ["-l", flag.name[2:], *(["-s", flag.alias[1:]] if flag.alias else []), "-d", flag.doc]


def fish(program: Program) -> Iterator[str]:
    yield f"set -g __tracemill_valued {valued_flags(program)}"
    for flag in program.flags_in(program.own_groups):
        yield fish_line("'' 0", *fish_flag(flag))
    for command in program.commands:
        yield fish_line("'' 0", "-a", command.name, "-d", command.summary)
        for position, offer in enumerate(operand_offers(program, command), 1):
            yield fish_line(f"{command.name} {position}", *fish_offer(offer))
        for flag in flags_of(program, command):
            value = ["-r", *fish_offer(value_offer(program, command, flag))] if flag.value else []
            yield fish_line(command.name, *fish_flag(flag), *value)
        if command.has_target:
            yield fish_line(f"{command.name} target", "-a", "(__tracemill_target)")


def main() -> None:
    program, template = load(sys.argv[1]), Path(sys.argv[2])
    tables = {".bash": bash, ".zsh": zsh, ".fish": fish}[template.suffix](program)
    print(template.read_text().replace("# @TABLES@", "\n".join(tables)), end="")


if __name__ == "__main__":
    main()
