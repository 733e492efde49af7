"""When an allocation, a read, a write or a thread's start fails, a command either gives its usual
result or says why it cannot. It leaves no partial output or index, and leaks nothing."""

import os
import random
from concurrent.futures import ThreadPoolExecutor

from fault_jobs import make_jobs
from fault_runs import Trial, run
from program import Case

ROUNDS = int(os.environ.get("TRACEMILL_ROUNDS", "1"))
FAULTS_PER_ROUND = 100


class Faults(Case):
    def test_calls_that_fail(self):
        """The faults are a sample of all that there are. 100 rounds leave none out."""
        rng, known, faults = random.Random(1), set(), []
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            trials = list(pool.map(Trial, make_jobs(self.folder, ROUNDS > 1)))
            for trial in trials:
                self.assertIn(trial.right.status, (0, 3), trial.right.stderr)
                faults.append((trial, "short"))
                for place, count in trial.places(known):
                    faults.append((trial, f"once {rng.randrange(count)} {place}"))
                    faults.append((trial, f"lasting {rng.randrange(count)} {place}"))
            faults = rng.sample(faults, min(ROUNDS * FAULTS_PER_ROUND, len(faults)))
            runs = pool.map(lambda each: run(each[0].job, each[0].before, each[1]), faults)
            struck = 0
            for (trial, fault), got in zip(faults, runs, strict=True):
                struck += bool(got.log)
                if trial.flaw(got):
                    with self.subTest():
                        self.fail(trial.report(fault, got))
        self.assertGreater(struck, len(faults) // 2)  # threads make some places come and go

    def test_a_full_or_closed_standard_output(self):
        (self.folder / "p").write_text("main;a 3\n")
        commands = ["--help", "top p", "report p", "export p --to svg", "sql p 'select 1'"]
        for command in [*commands, "view p --no-open"]:
            for ending, cause in [(">/dev/full", "No space left"), (">&-", "Bad file descriptor")]:
                with self.subTest(command=command, ending=ending):
                    process = self.spawn("sh", "-c", f'exec "$0" {command} {ending}', self.program)
                    message = process.communicate(timeout=60)[1]
                    self.assertIn(f"cannot write standard output: {cause}", message)
                    self.assertEqual(process.returncode, 1)
