"""Unwinding copies of the stack, on code and stacks that are laid out here."""

import platform
import shutil
import unittest

import perf_file as pf
from perf_file import Event, Recording, words
from test_perf_symbols import BASE, BinaryCase

SP = 0x7FFF0000


def assembly(**bodies):
    functions = (
        f".type {f},%function; {f}: {body}; .size {f},.-{f};" for f, body in bodies.items()
    )
    return "".join(functions).replace(";", "\n")


class UnwindCase(BinaryCase):
    def at(self, mark):
        return BASE + self.marks[mark]

    def unwound(self, arch, mask, chain=(), **fields):
        recording = Recording(
            Event(fields=pf.USUAL | pf.REGISTERS | pf.STACK, registers=mask), arch=arch
        )
        recording.map("/lib.so", BASE, 0x100000)
        recording.sample(chain, **fields)
        (stack,) = self.stacks(recording)
        return stack


@unittest.skipUnless(platform.machine() == "x86_64", "it needs an assembler for x86-64")
class X86(UnwindCase):
    def setUp(self):
        super().setUp()
        source = assembly(
            start=".cfi_startproc; .cfi_undefined rip; call leaf; in_start: nop; .cfi_endproc",
            framed=""".cfi_startproc; push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp,-16;
                mov %rsp,%rbp; .cfi_def_cfa_register rbp; call leaf; in_framed: pop %rbp;
                .cfi_def_cfa rsp,8; popped: ret; .cfi_endproc""",
            saver=""".cfi_startproc; push %rbp; .cfi_def_cfa_offset 16; .cfi_offset rbp,-16;
                call leaf; in_saver: nop; .cfi_endproc""",
            leaf=".cfi_startproc; ret; .cfi_endproc",
            bare="call leaf; in_bare: nop",
            # The CFA is *(rsp + 8), and the interrupted address is at rsp.
            trampoline=""".cfi_startproc; .cfi_signal_frame; .cfi_escape 0x0f,3,0x77,8,0x06;
                .cfi_escape 0x10,16,2,0x77,0; nop; in_trampoline: nop; .cfi_endproc""",
        )
        self.build("-g0", source=source, name="lib.s")

    def unwind(self, mark, *stack, rbp=0, **more):
        ip, mask = self.at(mark), 0b111 << 6
        copy = words(*(self.at(word) if isinstance(word, str) else word for word in stack))
        return self.unwound("x86_64", mask, ip=ip, registers=(rbp, SP, ip), copy=copy, **more)

    def test_a_saved_register_leads_to_its_caller_s_frame(self):
        stack = self.unwind("leaf", "in_saver", SP + 32, "in_framed", 0, 0, "in_start", rbp=7)
        self.assertEqual((stack, self.warnings), ("start;framed;saver;leaf", ""))

    def test_in_an_epilogue_a_popped_register_is_in_its_place(self):
        stack = self.unwind("popped", "in_framed", 0, "in_start", rbp=SP + 8)
        self.assertEqual(stack, "start;framed;framed")

    def test_code_with_no_cfi_goes_by_its_frame_pointer(self):
        stack = self.unwind("leaf", "in_bare", 0, 0, "in_start", rbp=SP + 16)
        self.assertEqual(stack, "start;bare;leaf")

    def test_a_signal_interrupts_a_function_at_its_first_byte(self):
        stack = self.unwind("leaf", "in_trampoline", "saver", SP + 24, "in_start")
        self.assertEqual(stack, "start;saver;trampoline;leaf")

    def test_a_copy_that_is_too_short_is_counted(self):
        self.assertEqual(self.unwind("leaf", "in_saver", 0), "saver;leaf")
        self.assertRegex(self.warnings, "missing from 1 stack, .*dwarf,65528")

    def test_a_circle_of_frames_ends(self):
        self.assertEqual(self.unwind("in_bare", SP, "in_bare", rbp=SP), "bare;bare")
        stack = self.unwind("in_trampoline", "in_trampoline", SP)
        self.assertEqual(set(stack.split(";")), {"trampoline"})

    def test_32_bit_code_is_not_unwound(self):
        self.assertEqual(self.unwind("leaf", "in_start", abi=1), "leaf")
        self.assertIn("only x86-64 and arm64", self.warnings)


@unittest.skipUnless(shutil.which("ld.lld"), "ld.lld is not installed")
class Arm(UnwindCase):
    def setUp(self):
        super().setUp()
        source = assembly(
            start=".cfi_startproc; .cfi_undefined x30; bl framed; in_start: nop; .cfi_endproc",
            framed=""".cfi_startproc; stp x29,x30,[sp,-16]!; .cfi_def_cfa_offset 16;
                .cfi_offset x29,-16; .cfi_offset x30,-8; bl leaf; in_framed: ret; .cfi_endproc""",
            leaf=".cfi_startproc; ret; .cfi_endproc",
        )
        flags = ("-g0", "--target=aarch64-linux-gnu", "-fuse-ld=lld", "-Wl,--no-rosegment")
        self.build(*flags, source=source, name="lib.s", compiler="clang")

    def test_through_the_link_register_and_a_signed_address(self):
        ip, copy = self.at("leaf"), words(0, self.at("in_start") | 0x2A << 48)
        registers = (0, self.at("in_framed"), SP, ip)
        stack = self.unwound("aarch64", 0b1111 << 29, ip=ip, registers=registers, copy=copy)
        self.assertEqual(stack, "start;framed;leaf")

    def test_frame_pointers_get_the_caller_of_a_function_with_no_frame(self):
        for mark, want in (("leaf", "start;framed;leaf"), ("in_framed", "start;framed")):
            chain = [pf.IN_USER, self.at(mark), self.at("in_start")]
            stack = self.unwound("aarch64", 1 << 30, chain, registers=[self.at("in_framed")])
            self.assertEqual(stack, want)
