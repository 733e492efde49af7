"""Made-up machines: a tree that stands for /sys, and a folder in the layout of Intel's perfmon.

server(), hybrid() and soft() each make one below a folder. Pass its `flags` to the program.
"""

import json

CORE_FORMATS = {
    "event": "config:0-7",
    "umask": "config:8-15",
    "edge": "config:18",
    "inv": "config:23",
    "cmask": "config:24-31",
    "offcore_rsp": "config1:0-63",
    "ldlat": "config1:0-15",
}
BOX_FORMATS = {
    "event": "config:0-7",
    "umask": "config:8-15",
    "edge": "config:18",
    "inv": "config:23",
    "thresh": "config:24-31",
}
TOPDOWN = ["retiring", "bad-spec", "fe-bound", "be-bound"]
CORE_ALIASES = {
    "slots": "event=0x00,umask=0x4",
    "mem-loads": "event=0xcd,umask=0x1,ldlat=3",
    **{f"topdown-{name}": f"event=0x00,umask={0x80 + i:#x}" for i, name in enumerate(TOPDOWN)},
}
MAPFILE_HEADER = "Family-model,Version,Filename,EventType,Core Type,Native Model ID,Core Role Name"


def event(name, code, umask=0, **fields):
    """An entry of a catalogue. FIELDS are Intel's, such as Unit="CHA" or CounterMask="4"."""
    return {
        "EventCode": code if isinstance(code, str) else f"0x{code:02X}",
        "UMask": umask if isinstance(umask, str) else f"0x{umask:02X}",
        "EventName": name,
        "BriefDescription": f"Counts {name.lower().replace('_', ' ')}",
        "Counter": "0,1,2,3",
        **({} if "Unit" in fields else {"SampleAfterValue": "100003"}),
        **fields,
    }


def catalog(events):
    return json.dumps({"Header": {"Version": "1"}, "Events": events}, indent=2) + "\n"


class Machine:
    """CPUs are numbered as Linux does: the first thread of every core, then the second."""

    def __init__(self, folder, cpuid, sockets=1, cores=2, threads=1):
        self.sysfs, self.perfmon, self.cpuid = folder / "sys", folder / "perfmon", cpuid
        self.flags = ["--sysfs", self.sysfs, "--perfmon", self.perfmon, "--cpuid", cpuid]
        self.cpumask = ",".join(str(socket * cores) for socket in range(sockets))
        self.next_type = 100  # Unlikely to reach a real PMU, if it is opened by mistake.
        self.mapfile = [MAPFILE_HEADER]
        all_cores = sockets * cores
        count = all_cores * threads
        for name in ("online", "present"):
            self.write(f"devices/system/cpu/{name}", f"0-{count - 1}")
        self.write("devices/system/cpu/smt/active", int(threads > 1))
        for cpu in range(count):
            topology = f"devices/system/cpu/cpu{cpu}/topology"
            siblings = range(cpu % all_cores, count, all_cores)
            self.write(f"{topology}/physical_package_id", cpu % all_cores // cores)
            self.write(f"{topology}/die_id", 0)
            self.write(f"{topology}/thread_siblings_list", ",".join(map(str, siblings)))

    def write(self, path, value):
        """Sets a file of the tree."""
        file = self.sysfs / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{value}\n")

    def add_pmu(self, name, formats, aliases=None, **files):
        """FILES are such as type=4 or cpus="0-1"."""
        self.next_type += 1
        for file, value in {"type": self.next_type - 1, **files}.items():
            self.write(f"devices/{name}/{file}", value)
        for term, value in formats.items():
            self.write(f"devices/{name}/format/{term}", value)
        for alias, value in (aliases or {}).items():
            self.write(f"devices/{name}/events/{alias}", value)
        link = self.sysfs / "bus/event_source/devices" / name
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(f"../../../devices/{name}")

    def add_boxes(self, family, numbers, formats=BOX_FORMATS, aliases=None):
        for number in numbers:
            self.add_pmu(f"uncore_{family}_{number}", formats, aliases, cpumask=self.cpumask)

    def add_file(self, name, text, kind, role=""):
        """Writes a file of perfmon, lists it in the mapfile, and returns its path."""
        path = self.perfmon / "MADE" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        model = "-".join(self.cpuid.split("-")[:3])
        self.mapfile.append(f"{model},V1,/MADE/{name},{kind},,,{role}")
        (self.perfmon / "mapfile.csv").write_text("\n".join(self.mapfile) + "\n")
        return path


SERVER_CORE = [
    event("INST_RETIRED.ANY", 0, 1, Counter="Fixed counter 0"),
    event("CPU_CLK_UNHALTED.THREAD", 0, 2, Counter="Fixed counter 1"),
    event("CPU_CLK_UNHALTED.REF_TSC", 0, 3, Counter="Fixed counter 2"),
    event("TOPDOWN.SLOTS", 0, 4, Counter="Fixed counter 3"),
    event("UOPS_ISSUED.ANY", 0xAE, 1, Counter="0,1,2,3,4,5,6,7"),
    event("BR_INST_RETIRED.NEAR_CALL", 0xC4, 2),
    event("CYCLE_ACTIVITY.STALLS_TOTAL", 0xA3, 4, CounterMask="4"),
    event("OCR.READS.L3_MISS", "0x2A,0x2B", 1, MSRIndex="0x1a6,0x1a7", MSRValue="0x3FBFC00001"),
    event("MEM_TRANS_RETIRED.GT_4", 0xCD, 1, MSRIndex="0x3F6", MSRValue="0x4", TakenAlone="1"),
    event("ARITH.OLD", 0xB0, 9, Deprecated="1"),
]
SERVER_UNCORE = [
    event("UNC_CHA_CLOCKTICKS", 1, Unit="CHA"),
    event("UNC_CHA_TOR_INSERTS.IA_MISS_DRD", 0x35, 1, Unit="CHA", UMaskExt="0xC817FE"),
    event("UNC_M_CAS_COUNT.RD", 5, 0xCF, Unit="iMC"),
    event("UNC_UPI_TxL_FLITS.ALL_DATA", 2, 0xF, Unit="UPI LL"),
    event("UNC_U_EVENT_MSG.DOORBELL", 0x42, 8, Unit="UBOX"),  # The tree has no such PMU.
]


def server(folder):
    """Two sockets of two cores of two threads. `core` and `uncore` are its catalogues."""
    machine = Machine(folder, "GenuineIntel-6-8F-8", sockets=2, threads=2)
    machine.add_pmu("cpu", {**CORE_FORMATS, "frontend": "config1:0-23"}, CORE_ALIASES, type=4)
    machine.add_pmu("msr", {"event": "config:0-63"}, {"tsc": "event=0x00"})
    energy = {
        "energy-pkg": "event=0x02",
        "energy-pkg.scale": "2.3283064365386962890625e-10",
        "energy-pkg.unit": "Joules",
    }
    machine.add_pmu("power", {"event": "config:0-7"}, energy, cpumask=machine.cpumask)
    machine.add_boxes("cha", [0, 2, 10], {**BOX_FORMATS, "umask": "config:8-15,32-63"})
    reads = {
        "cas_count_read": "event=0x05,umask=0xcf",
        "cas_count_read.scale": "6.103515625e-5",
        "cas_count_read.unit": "MiB",
    }
    machine.add_boxes("imc", [0, 1], aliases=reads)
    machine.add_boxes("upi", [0])
    machine.core = machine.add_file("made_core.json", catalog(SERVER_CORE), "core")
    machine.uncore = machine.add_file("made_uncore.json", catalog(SERVER_UNCORE), "uncore")
    return machine


def hybrid(folder):
    """CPUs 0-1 are `cpu_core` and 2-3 `cpu_atom`. `core` and `atom` are their catalogues."""
    machine = Machine(folder, "GenuineIntel-6-97-2", cores=4)
    machine.add_pmu("cpu_atom", CORE_FORMATS, {"topdown-retiring": "event=0xc2"}, cpus="2-3")
    formats = {**CORE_FORMATS, "frontend": "config1:0-23"}
    machine.add_pmu("cpu_core", formats, CORE_ALIASES, type=4, cpus="0-1")
    atom = [
        *SERVER_CORE[:2],
        event("BR_INST_RETIRED.NEAR_CALL", 0xC4, 0xF9),
        event("TOPDOWN_RETIRING.ALL", 0xC2),
    ]
    machine.atom = machine.add_file("made_small_core.json", catalog(atom), "hybridcore", "Atom")
    big = catalog(SERVER_CORE)
    machine.core = machine.add_file("made_big_core.json", big, "hybridcore", "Core")
    return machine


SOFT_EVENTS = [
    event("SOFT.CPU_CLOCK", 0),
    event("SOFT.TASK_CLOCK", 1),
    event("SOFT.PAGE_FAULTS", 2),
    event("SOFT.CONTEXT_SWITCHES", 3),
    event("SOFT.UNSUPPORTED", 0xFE),  # The kernel refuses it with ENOENT.
]


def soft(folder):
    """Its `cpu` has the type of software events, so those of its `core` count on any Linux."""
    machine = Machine(folder, "GenuineIntel-6-8F-8")
    machine.add_pmu("cpu", CORE_FORMATS, type=1)
    machine.core = machine.add_file("soft_core.json", catalog(SOFT_EVENTS), "core")
    return machine
