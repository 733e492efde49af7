"""The program's command line, as describe.c prints it."""

import json
import subprocess
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Passage:
    groups: int
    text: str


@dataclass(frozen=True)
class Flag:
    name: str
    alias: str | None
    value: str | None
    groups: int
    repeats: bool
    doc: str
    target_doc: str | None

    @property
    def names(self) -> list[str]:
        return [self.alias, self.name] if self.alias else [self.name]


@dataclass(frozen=True)
class Command:
    name: str
    operands: str
    groups: int
    has_target: bool
    summary: str
    details: str
    examples: dict[str, str]


@dataclass(frozen=True)
class Table:
    name: str
    doc: str
    groupings: list[str]
    columns: dict[str, str | None]


@dataclass(frozen=True)
class Program:
    version: str
    summary: str
    shared_groups: int
    own_groups: int
    sections: list[Passage]
    notes: list[Passage]
    commands: list[Command]
    flags: list[Flag]
    tables: list[Table]
    formats: list[str]
    dialects: list[str]
    exporters: list[str]
    actions: list[str]

    def flags_in(self, groups: int, has_target: bool = False) -> list[Flag]:
        """Each has the `doc` that applies."""
        flags = []
        for flag in self.flags:
            if flag.groups & groups:
                doc = flag.target_doc if has_target and flag.target_doc else flag.doc
                flags.append(replace(flag, doc=doc))
        return flags


def load(describe: str) -> Program:
    fields = json.loads(subprocess.check_output([describe]))
    kinds = {
        "sections": Passage,
        "notes": Passage,
        "commands": Command,
        "flags": Flag,
        "tables": Table,
    }
    for key, kind in kinds.items():
        fields[key] = [kind(**item) for item in fields[key]]
    return Program(**fields)
