"""Plays the kernel's perf events to a program that is linked with record/mock_kernel.c.

A test overrides `open` and `count` of `self.kernel`, by assignment or in a subclass, and finds
what the program asked for in `self.kernel.events`.
"""

import contextlib
import ctypes
import errno
import os
import platform
import socket
import struct
import threading
import traceback
import unittest

from program import PROGRAM, Case

MOCKED = PROGRAM.parent / "tests" / "record" / "tracemill-mocked"
HARDWARE, SOFTWARE, TRACEPOINT, CACHE, RAW = range(5)
REAL = 2**63 - 1
FORMAT_GROUP = 8
IOC_ENABLE = 0x2400
WITNESS = SOFTWARE, 2, -1, {"disabled", "inherit", "enable_on_exec", "exclude_kernel"}
FLAGS = {
    "disabled": 0,
    "inherit": 1,
    "pinned": 2,
    "exclusive": 3,
    "exclude_user": 4,
    "exclude_kernel": 5,
    "exclude_hv": 6,
    "exclude_idle": 7,
    "freq": 10,
    "enable_on_exec": 12,
    "exclude_host": 19,
    "exclude_guest": 20,
}


def needs_perf_events(test):
    """Skips a test or a class where the real kernel refuses even the least of events."""
    number = {"x86_64": 298, "aarch64": 241}.get(platform.machine(), -1)
    flags = 1 << FLAGS["disabled"] | 1 << FLAGS["exclude_kernel"]
    attr = struct.pack("IIQ24xQ16x", SOFTWARE, 64, 0, flags)
    libc = ctypes.CDLL(None, use_errno=True)
    fd = libc.syscall(number, attr, 0, -1, -1, ctypes.c_ulong(0))
    if fd < 0:
        return unittest.skip(f"perf_event_open: {os.strerror(ctypes.get_errno())}")(test)
    os.close(fd)
    return test


def refuse(code):
    """For `open` and `count`. CODE is an errno."""
    raise OSError(code, os.strerror(code))


class Event:
    """One call of perf_event_open."""

    def __init__(self, attr, tid, cpu, leader):
        self.attr, self.tid, self.cpu, self.leader = bytearray(attr), tid, cpu, leader
        words = struct.unpack_from("I4xQQQQQ8xQQ", attr)
        self.type, self.config, self.period, self.sample_type, self.read_format = words[:5]
        bits, self.config1, self.config2 = words[5:]
        self.flags = {name for name, bit in FLAGS.items() if bits >> bit & 1}
        self.precise_ip = bits >> 15 & 3
        # With this, `stat` checks that its command is counted at all. Tests need not see it.
        self.is_witness = (self.type, self.config, cpu, self.flags) == WITNESS
        self.members = [self]
        self.reads = 0
        self.is_real = False
        self.was_enabled = False

    def make_real(self, kind=None, config=None):
        """Leaves it to the real kernel, as it is or as another event."""
        assert self.tid >= 0, "tests measure their own children only"  # 0 is the program
        if kind is not None:
            struct.pack_into("I", self.attr, 0, kind)
            struct.pack_into("Q", self.attr, 8, config)
        self.is_real = True


class Kernel:
    def __init__(self):
        self.paranoia = -1
        self.events = []
        self.refused = []
        self.faults = []
        self.by_fd = {}

    def open(self, event):
        """Returns to accept EVENT. It may call `refuse`, or `event.make_real`."""

    def count(self, event):
        """Raw, enabled and running at read number `event.reads`, from 1. None: end of file."""
        return 1000 * event.reads, 10**6 * event.reads, 10**6 * event.reads

    def check_privilege(self, event):
        if self.paranoia > (0 if event.tid < 0 else 2 if "exclude_kernel" in event.flags else 1):
            refuse(errno.EACCES)

    def on_open(self, fd, tid, cpu, leader_fd, attr):
        event = Event(attr, tid, cpu, self.by_fd.get(leader_fd))
        if event.is_witness:
            self.by_fd[fd] = event
            return 0, b""
        self.refused.append(event)
        self.check_privilege(event)
        self.open(event)
        self.events.append(self.refused.pop())
        self.by_fd[fd] = event
        if event.leader:
            event.leader.members.append(event)
        return (REAL, bytes(event.attr)) if event.is_real else (0, b"")

    def on_read(self, event):
        if event.is_real:
            return REAL, b""
        if event.is_witness:
            return 24, struct.pack("3Q", 1, 2**60, 2**60)
        is_group = event.read_format & FORMAT_GROUP
        counts = []
        for member in event.members if is_group else [event]:
            member.reads += 1
            counts.append(self.count(member))
        if None in counts:
            return 0, b""
        words = (len(counts), *counts[0][1:], *(c[0] for c in counts)) if is_group else counts[0]
        return 8 * len(words), struct.pack(f"{len(words)}Q", *words)

    def on_control(self, event, request):
        event.was_enabled |= request == IOC_ENABLE
        return REAL if event.is_real else 0, b""

    def answer(self, question):
        call, fd, *arguments = struct.unpack_from("5q", question)
        calls = [
            lambda: self.on_open(fd, *arguments, question[40:]),
            lambda: self.on_read(self.by_fd[fd]),
            lambda: self.on_control(self.by_fd[fd], arguments[0]),
            lambda: (self.paranoia, b""),
        ]
        try:
            return calls[call]()
        except OSError as error:
            return -error.errno, b""
        except Exception:  # noqa: BLE001 - the test fails with it, on its own thread
            self.faults.append(traceback.format_exc())
            return -errno.EIO, b""

    def serve(self, listener):
        """One program at a time, until LISTENER is shut down."""
        while True:
            try:
                line = listener.accept()[0]
            except OSError:
                return
            with line, contextlib.suppress(ConnectionError):
                while question := line.recv(4096):
                    result, data = self.answer(question)
                    line.send(struct.pack("q", result) + data)


class MockedCase(Case):
    """`run_program` and `rows` run the program against `self.kernel`."""

    program = MOCKED
    make_kernel = Kernel

    def setUp(self):
        super().setUp()
        self.kernel = self.make_kernel()
        self.env["MOCK_KERNEL"] = str(self.folder / ".kernel")
        listener = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
        listener.bind(self.env["MOCK_KERNEL"])
        listener.listen()
        threading.Thread(target=self.kernel.serve, args=[listener], daemon=True).start()
        self.addCleanup(listener.shutdown, socket.SHUT_RDWR)
        self.addCleanup(lambda: self.assertEqual(self.kernel.faults, []))
