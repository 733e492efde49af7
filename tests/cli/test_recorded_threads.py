"""What the kernel's tables make of a recording, which sees only its own threads."""

import random
import shutil

import ctf_trace as ct
from program import EXAMPLE
from recorded_trace import MS, PID, Recording, RecordingCase

WORKER = 101


def fork(recording, ms, tid, cpu=0):
    ids = {"parent_pid": PID, "parent_tid": PID, "child_pid": PID, "child_tid": tid}
    recording.add(ms, "sched_process_fork", cpu, child_comm="app", **ids)


def pair():
    recording = Recording()
    recording.add(1, "sched_running")
    fork(recording, 2, WORKER)
    recording.add(3, "sched_in", 1, tid=WORKER)
    recording.add(4, "thread_rename", tid=WORKER, comm="worker")
    recording.add(5, "sched_out")
    recording.add(6, "sched_out", 1, tid=WORKER, preempted=1)
    recording.add(8, "sched_in", tid=WORKER)
    recording.sample(9, "work", tid=WORKER)
    recording.add(10, "sched_process_exit", tid=WORKER)
    return recording


class Threads(RecordingCase):
    def table(self, name, columns, *flags):
        rows = self.rows("report", name, "run", "--columns", columns, *flags)
        return [tuple(row.values()) for row in rows]

    def test_threads_processes_and_slices(self):
        self.saved(pair().end(12))
        self.assertEqual(
            self.table("threads", "tid,pid,name,cpu_ns,switches_in,preemptions,blocked_ns"),
            [(WORKER, PID, "worker", 5 * MS, 2, 1, None), (PID, PID, "app", 4 * MS, 0, 0, None)],
        )
        self.assertEqual(self.table("processes", "name,threads,cpu_ns"), [("app", 2, 9 * MS)])
        self.assertEqual(
            self.table("sched-slices", "tid,cpu,duration_ns,end_state"),
            [(PID, 0, 4 * MS, "?"), (WORKER, 1, 3 * MS, "R"), (WORKER, 0, 2 * MS, "X")],
        )

    def test_a_cpu_with_no_recorded_thread_is_not_idle(self):
        self.saved(pair().end(12))
        self.assertEqual(
            self.table("cpus", "cpu,busy_ns,idle_ns,unknown_ns"),
            [(0, 6 * MS, None, 6 * MS), (1, 3 * MS, None, 9 * MS)],
        )
        state = {row["path"]: row["value"] for row in self.rows("state", "run", "--at", "+7ms")}
        self.assertEqual(state["CPUs/0/Status"], "unknown")
        self.assertEqual(state[f"Threads/{PID}/Status"], "waiting")
        self.assertEqual(state[f"Threads/{WORKER}/Status"], "runnable")

    def test_tables_that_need_more_say_so(self):
        self.saved(pair().end(12))
        for table in ("sched-latency", "syscalls", "interrupts"):
            self.assertIn("has no", self.run_program("report", table, "run", status=1).stderr)

    def test_events_know_their_thread(self):
        self.saved(pair().end(12))
        rows = self.rows("events", "run", "--cpu", 0)
        self.assertEqual([row["tid"] for row in rows], [PID] * 4 + [WORKER] * 3)
        rows = self.rows("events", "run", "--comm", "app", "--cpu", 0, "--end", "+2ms")
        self.assertEqual([row["name"] for row in rows], ["sched_running"])
        rows = self.rows("events", "run", "--comm", "worker", "--begin", "+9ms")
        self.assertEqual([row["name"] for row in rows], ["sample", "sched_process_exit"])

    def test_an_exec_by_another_thread_takes_the_leader_s_id(self):
        recording = Recording()
        recording.add(1, "sched_in")
        fork(recording, 2, WORKER)
        recording.add(3, "sched_in", 1, tid=WORKER)
        recording.add(4, "sched_process_exit")
        recording.add(5, "sched_process_exec", 1, old_tid=WORKER, comm="next")
        recording.add(9, "sched_process_exit", 1)
        self.saved(recording.end(10))
        self.assertEqual(
            self.table("threads", "tid,name,cpu_ns"), [(PID, "next", 6 * MS), (PID, "app", 3 * MS)]
        )
        self.assertEqual(self.run_program("report", "threads", "run").stderr, "")

    def test_time_in_a_loss_is_unknown(self):
        recording = Recording()
        recording.add(0, "sched_in")
        recording.sample(2, "f")
        recording.lose(2, 7, 3)
        recording.add(7, "sched_running")
        self.saved(recording.end(10))
        self.assertEqual(self.table("threads", "cpu_ns,unknown_ns"), [(5 * MS, 5 * MS)])

    def test_a_trace_of_the_whole_system_takes_precedence(self):
        shutil.unpack_archive(EXAMPLE, self.folder / "run")
        calls = self.table("syscalls", "name,count")
        self.saved(pair().end(12), "run/own")
        self.assertEqual(self.table("syscalls", "name,count"), calls)
        self.assertEqual(self.weights("run"), {"work": 1})

    def test_time_on_and_off_a_cpu_add_up_to_any_range(self):
        chance = random.Random(4)
        recording, tids = Recording(), range(PID, PID + 5)
        for cpu, tid in enumerate(tids):
            recording.add(0, "sched_running", cpu, tid=tid)
        cpus = dict(enumerate(tids))
        on_cpu = {tid: set() for tid in tids}
        for ms in range(300):
            cpu = chance.randrange(len(tids))
            if cpu in cpus:
                recording.wait(ms, "f", cpu, tid=cpus.pop(cpu), preempted=chance.randrange(2))
            else:
                cpus[cpu] = chance.choice([tid for tid in tids if tid not in cpus.values()])
                recording.add(ms, "sched_in", cpu, tid=cpus[cpu])
            for tid in cpus.values():
                on_cpu[tid].add(ms)
        self.saved(recording.end(300))
        for _ in range(10):
            begin, end = sorted(chance.sample(range(300), 2))
            flags = ["--begin", ct.ORIGIN + begin * MS, "--end", ct.ORIGIN + end * MS]
            on = dict(self.table("threads", "tid,cpu_ns", *flags))
            rows = self.rows("top", "run", "--by", "thread", "--measure", "off_cpu", *flags)
            off = {row["tid"]: row["self"] for row in rows}
            for tid in tids:
                ran = len(on_cpu[tid] & set(range(begin, end)))
                self.assertEqual((on[tid], off.get(tid, 0)), (ran * MS, (end - begin - ran) * MS))
