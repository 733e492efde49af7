"""What processes read and write, and how descriptors get and lose their names."""

from kernel_trace import KernelCase

CLOEXEC, CLONE_FILES, SIGCHLD = 0o2000000, 0x400, 17


def call(name, result=0, arguments="", outputs=""):
    return f"enter {name} {arguments};leave {name} {result} {outputs}"


def opens(fd, path, flags=0, folder=-100):
    return call("openat", fd, f"dfd={folder} filename={path} flags={flags}")


def close(fd):
    return call("close", 0, f"fd={fd}")


def read(fd, size):
    return call("read", size, f"fd={fd}")


def clone(parent, child, flags, pid=""):
    return f"enter clone flags={flags};fork {parent} {child} {pid};leave clone {child}"


def dumped(tid, table, pid=""):
    return f"dump {tid} 5 {pid} file_table_address={table}"


def dumped_file(table, fd, name, flags=0):
    fields = f"file_table_address={table} fd={fd} flags={flags} filename={name}"
    return f"lttng_statedump_file_descriptor {fields}"


class Files(KernelCase):
    def play(self, *steps, **options):
        """A number switches to that thread. Each event comes a nanosecond after the last."""
        events, running = [], 0
        for step in steps:
            if isinstance(step, int):
                step, running = f"switch {running} {step}", step  # noqa: PLW2901
            events += step.split(";")
        script = ";".join(f"{time} cpu0 {event}" for time, event in enumerate(events))
        self.given(script, **{"declared": "0 cpu0 enter close fd=0", **options})

    def reads(self, *flags):
        """The name of each file, by the number of bytes that were read from it."""
        rows = self.table("file-io", "read_bytes,file", "--where", "reads>0", *flags)
        return dict(rows)


class Names(Files):
    def test_from_the_dump_and_from_open_until_close(self):
        self.play(
            *(dumped(7, 64), dumped_file(64, 0, "/dev/tty"), dumped_file(64, 5, "/srv"), 7),
            *(read(0, 1), opens(3, "a", folder=5), read(3, 2), close(3), read(3, 4)),
            *(opens(-2, "/none"), opens(3, "b"), read(3, 8)),
        )
        self.assertEqual(self.reads(), {1: "/dev/tty", 2: "/srv/a", 4: "fd 3", 8: "b"})
        self.assertEqual(self.warnings("file-io"), "")

    def test_the_dump_before_lttng_2_12(self):
        listing = "lttng_statedump_file_descriptor pid=7 fd=3 filename=socket:[5]"
        self.play("dump 7 5", listing, 7, read(3, 1))
        self.assertEqual(self.table("file-io", "kind,file"), [("socket", "socket:[5]")])

    def test_duplicates_outlive_the_original_and_replace_their_target(self):
        self.play(
            *("dump 7 5", 7, opens(3, "/a"), opens(4, "/b"), opens(5, "/c")),
            *(call("dup2", 4, "oldfd=3"), call("dup2", 5, "oldfd=99")),
            *(call("fcntl", 10, "fd=3 cmd=0 arg=10"), call("dup", 6, "fildes=3"), close(3)),
            *(read(4, 1), read(10, 2), read(6, 4), read(5, 8)),
        )
        self.assertEqual(self.reads(), {7: "/a", 8: "fd 5"})

    def test_a_child_has_a_copy_and_exec_closes_what_is_marked(self):
        self.play(
            *("dump 7 5", 7, opens(3, "/a"), opens(4, "/b", CLOEXEC), opens(5, "/c")),
            *(call("fcntl", 0, "fd=5 cmd=2 arg=1"), clone(7, 8, SIGCHLD), close(3), 8),
            *(call("execve", -2), read(4, 1), "exec 8 /bin/cat"),
            *(read(3, 2), read(4, 4), read(5, 8), 7, read(4, 16)),
        )
        self.assertEqual(self.reads("--pid", 8), {1: "/b", 2: "/a", 4: "fd 4", 8: "fd 5"})
        self.assertEqual(self.reads("--pid", 7), {16: "/b"})

    def test_threads_share_until_one_unshares(self):
        self.play(
            *("dump 7 5", 7, "fork 7 8 7", opens(3, "/a"), 8, read(3, 1)),
            *(call("unshare", 0, f"unshare_flags={CLONE_FILES}"), close(3), opens(3, "/b")),
            *(read(3, 2), 7, read(3, 4)),
        )
        self.assertEqual(self.reads(), {5: "/a", 2: "/b"})

    def test_processes_share_until_one_execs(self):
        self.play(
            *("dump 7 5", 7, clone(7, 8, CLONE_FILES | SIGCHLD), opens(3, "/a"), 8, read(3, 1)),
            *("exec 8 /bin/cat", close(3), 7, read(3, 2)),
        )
        self.assertEqual(self.reads(), {1: "/a", 2: "/a"})

    def test_the_dump_tells_who_shares(self):
        self.play(
            *(dumped(7, 64), dumped_file(64, 3, "/a"), dumped(8, 128, 7)),
            *(dumped_file(128, 3, "/b"), dumped(9, 64), 8, read(3, 1), 9, read(3, 2)),
            *(close(3), opens(3, "/c"), 7, read(3, 4)),
        )
        self.assertEqual(self.reads(), {1: "/b", 2: "/a", 4: "/c"})

    def test_a_reused_pid_starts_afresh_in_a_row_of_its_own(self):
        self.play(
            *("dump 7 5", 7, "fork 7 8", 8, opens(3, "/a"), read(3, 1), 7),
            *("fork 7 8", 8, read(3, 2)),
        )
        self.assertEqual(self.reads(), {1: "/a", 2: "fd 3"})
        self.assertEqual(self.table("file-io", "fork_ns", "--by", "process"), [(9,), (2,)])

    def test_a_thread_of_an_unknown_process_may_close_anothers_descriptor(self):
        for known in ["tick", "dump 7 5", "dump 8 5"]:
            self.play(known, 7, opens(3, "/a"), read(3, 1), 8, close(3), 7, read(3, 2))
            self.assertEqual(self.reads(), {1: "/a", 2: "fd 3"})

    def test_so_may_a_cpu_that_has_not_yet_switched(self):
        self.given("""
            0 cpu0 dump 7 5;  0 cpu0 switch 0 7;  1 cpu0 enter open filename=/a
            2 cpu0 leave open 3
            3 cpu1 enter close fd=3;  4 cpu0 enter read fd=3;  5 cpu0 leave read 1""")
        self.assertEqual(self.reads(), {1: "fd 3"})

    def test_a_hole_takes_every_name(self):
        self.play(
            *("dump 7 5", 7, opens(3, "/a"), "enter read fd=3", "skip 1", "switch 0 7"),
            *(read(3, 1), opens(4, "/b"), read(4, 2)),
        )
        self.assertEqual(
            self.table("file-io", "file,read_bytes,incomplete"),
            [("/b", 2, 0), ("fd 3", 1, 0), ("/a", 0, 1)],
        )

    def test_close_range_that_lttng_knows_only_by_number(self):
        self.play(
            *("dump 7 5", 7, opens(3, "/a"), opens(4, "/b")),
            *(call("unknown", 0, "id=436 args=[4,-1,0,0,0,0]"), read(3, 1), read(4, 2)),
        )
        self.assertEqual(self.reads(), {1: "/a", 2: "fd 4"})

    def test_sockets_and_pipes(self):
        self.play(
            *("dump 7 5", 7, call("socket", 3, "family=2 type=1"), read(3, 1)),
            call("connect", 0, "fd=3 dport=80 v4addr=[10,0,0,1]"),
            call("socket", 4, "family=10 type=1"),
            call("accept", 5, "fd=4", "sport=99 v6addr=[0,0,0,0,0,0,0,1]"),
            call("pipe2", 0, "flags=0", "fildes=[6,7]"),
            *(read(3, 2), read(5, 4), read(6, 8)),
        )
        self.assertEqual(
            self.reads(), {1: "TCP", 2: "TCP 10.0.0.1:80", 4: "TCP [::1]:99", 8: "pipe"}
        )
        self.assertEqual(
            self.table("file-io", "kind,read_bytes", "--by", "process"),
            [("pipe", 8), ("socket", 7)],
        )

    def test_without_closes_there_are_no_names(self):
        self.play("dump 7 5", 7, opens(3, "/a"), read(3, 1), declared="")
        self.assertEqual(self.reads(), {1: "fd 3"})
        self.assertIn("no call to close", self.warnings("file-io"))


class Totals(Files):
    def test_each_direction(self):
        self.play(
            *("dump 7 5", 7, opens(3, "/a"), opens(4, "/b"), read(3, 10), read(3, -11)),
            *(call("pwrite64", 5, "fd=3"), call("fsync", 0, "fd=3")),
            *(call("sendfile64", 100, "out_fd=4 in_fd=3"), call("sendmmsg", 2, "fd=9")),
        )
        columns = "file,reads,read_bytes,read_ns,writes,write_bytes,syncs,sync_ns,errors"
        self.assertEqual(
            self.table("file-io", columns),
            [
                ("/a", 3, 110, 3, 1, 5, 1, 1, 1),
                ("/b", 0, 0, 0, 1, 100, 0, 0, 0),
                ("fd 9", 0, 0, 0, 1, None, 0, 0, 0),
            ],
        )

    def test_a_range_keeps_earlier_names_and_follows_its_calls(self):
        self.play("dump 7 5", 7, opens(3, "/a"), read(3, 1), read(3, 2), read(3, 4))
        self.assertEqual(self.reads("--begin", 6, "--end", 7), {2: "/a"})

    def test_an_exit_without_its_entry_is_incomplete(self):
        self.play(7, "leave read 5", read(3, 1))
        self.assertEqual(self.table("file-io", "file,incomplete"), [("fd 3", 0), (None, 1)])

    def test_a_process_has_one_row_under_its_last_name(self):
        self.play("dump 7 5", "dump 8 5 7", 8, read(3, 1), 7, "exec 7 /bin/cat", read(3, 2))
        self.assertEqual(self.table("file-io", "pid,comm,read_bytes"), [(7, "cat", 3)])

    def test_raw_calls_have_their_arguments_in_an_array(self):
        def raw(number, result, *arguments):
            values = ",".join(map(str, [*arguments, 0, 0, 0, 0, 0, 0][:6]))
            return f"sys_enter id={number} args=[{values}];sys_exit id={number} ret={result}"

        self.play(
            *(7, raw(41, 3, 2, 2), raw(45, 10, 3), raw(3, 0, 3), raw(257, 3, -100, 4096)),
            *(raw(0, 5, 3), raw(202, 0, 4096, 128)),
            tracer_name="ftrace",
            arch="x86_64",
            declared="",
        )
        self.assertEqual(
            self.table("file-io", "kind,file,read_bytes"),
            [("socket", "UDP", 10), ("file", "fd 3", 5)],
        )
        self.assertEqual(self.table("futexes", "address,count"), [("0x1000", 1)])

    def test_advice_where_only_other_calls_were_traced(self):
        self.play(7, call("futex"))
        self.assertIn("--syscall --all", self.refusal("file-io"))
