"""The prompt of `sql`, through a pseudo-terminal."""

import fcntl
import os
import pty
import select
import termios
import time

from sql_case import SqlCase

PROMPT = "sql> "
CTRL_C, CTRL_D, UP = "\x03", "\x04", "\x1b[A"
ENDLESS = "with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n;"


def take_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class Prompt(SqlCase):
    def setUp(self):
        super().setUp()
        self.given("10 cpu0 switch 0 7;  15 cpu0 discard 3;  20 cpu0 switch 7 0")
        self.env |= {"TERM": "xterm", "HOME": str(self.folder), "NO_COLOR": "1"}
        self.env.pop("XDG_STATE_HOME", None)
        self.start()

    def start(self):
        self.terminal, theirs = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        ends = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
        self.process = self.spawn(
            self.program,
            "sql",
            self.trace,
            start_new_session=True,
            preexec_fn=take_terminal,
            **ends,
        )
        os.close(theirs)
        self.unread = ""
        self.expect_prompt()

    def expect(self, text):
        """Returns what came before TEXT."""
        while text not in self.unread:
            is_ready = select.select([self.terminal], [], [], 60)[0]
            self.assertTrue(is_ready, f"no {text!r} in {self.unread!r}")
            self.unread += os.read(self.terminal, 4096).decode()
        before, _, self.unread = self.unread.partition(text)
        return before

    def expect_prompt(self, prompt=PROMPT):
        before = self.expect(prompt)
        # Keys that came before the editor had the terminal would be edited by the kernel.
        while termios.tcgetattr(self.terminal)[3] & termios.ICANON:
            time.sleep(0.001)
        return before

    def press(self, keys):
        os.write(self.terminal, keys.encode())

    def enter(self, keys, prompt=PROMPT):
        self.press(keys + "\r")
        self.expect("\n")
        return self.expect_prompt(prompt)

    def leave(self, keys=CTRL_D):
        self.press(keys)
        self.assertEqual(self.process.wait(60), 0)

    def test_a_statement_spans_lines_and_an_error_ends_nothing(self):
        self.assertIn("did you mean", self.enter("select * from thread;"))
        self.enter("select 6 * 7", prompt="...> ")
        self.assertIn("42", self.enter("as answer;"))
        self.leave()

    def test_history_outlasts_the_program(self):
        self.enter("select 6 * 7;")
        self.leave()
        self.start()
        self.assertIn("42", self.enter(UP))

    def test_completion(self):
        self.enter(".format csv")
        self.assertIn("t7", self.enter("select * from sched_sw\t where next_t\t = 7;"))
        self.press("select * from sched_switch where prev_\t")
        self.expect("prev_comm prev_prio prev_state prev_tid")

    def test_each_query_warns_of_losses(self):
        for _ in range(2):
            self.assertIn("3 events discarded", self.enter("select count(*) from events;"))

    def test_ctrl_c_stops_a_query(self):
        self.press(f"select count(*) from events; {ENDLESS}\r")
        self.expect("3 events discarded")
        self.press(CTRL_C)
        self.assertIn("interrupted", self.expect_prompt())
        self.assertIn("42", self.enter("select 6 * 7;"))

    def test_ctrl_c_drops_what_was_typed(self):
        self.enter("select nonsense", prompt="...> ")
        self.press("more")
        self.expect("more")
        while not select.select([self.terminal], [], [], 0.2)[0]:
            self.press(CTRL_C)  # again, if it came just before the editor began to wait
        self.expect_prompt()
        self.assertIn("42", self.enter("select 6 * 7;"))

    def test_commands(self):
        self.assertIn("sched_switch", self.enter(".tables"))
        self.assertIn("next_prio", self.enter(".columns sched_switch"))
        self.assertIn(".quit", self.enter(".help"))
        self.leave(".quit\r")
