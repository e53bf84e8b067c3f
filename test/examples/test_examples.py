#!/usr/bin/python3
"""Runs the examples of the operator API, and checks what they print and store."""

import collections
import contextlib
import json
import os
import pathlib
import random
import signal
import sqlite3
import struct
import subprocess
import tempfile
import time
import unittest

SOURCES = pathlib.Path(os.environ["WEIR_SOURCE"], "examples")
BUILD = pathlib.Path(os.environ["WEIR_BUILD"])


class ExampleTest(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, name, *arguments, **environment):
        process = subprocess.Popen(
            [BUILD / "examples" / name, *arguments],
            cwd=self.folder,
            env=os.environ | environment,
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, status=0, errors=""):
        out, err = process.communicate()
        self.assertEqual((process.returncode, err), (status, errors))
        return out.splitlines()

    def select(self, sql):
        with contextlib.closing(sqlite3.connect(self.folder / "counts.db", timeout=60)) as database:
            return database.execute(sql).fetchall()


class Tasks(ExampleTest):
    def test_fruit(self):
        self.assertEqual(
            self.finish(self.start("fruit")),
            [
                "1000: apple, weight 1.5",
                "1000: pear, weight 1.8",
                "2000: pineapple, weight 9",
                "3000: mango, weight 3",
            ],
        )

    def test_fruit_join(self):
        self.assertEqual(
            self.finish(self.start("fruit_join")),
            [
                "1000: apple, weight 1.5",
                "1000: melon, weight 12",
                "2000: pineapple, weight 9",
                "2000: papaya, weight 5",
            ],
        )

    def test_sparql_operator(self):
        self.assertEqual(
            self.finish(self.start("sparql_operator")),
            ["1000: urn:attic is hottest, at 30.0 C", "2000: urn:kitchen is hottest, at 25.0 C"],
        )


class Pipeline(ExampleTest):
    def setUp(self):
        super().setUp()
        draw = random.Random(1).randrange
        self.readings = [(draw(3000) * 100, f"s{i}", draw(45)) for i in range(20000)]
        text = "".join("%d,%s,%d\n" % reading for reading in self.readings)
        (self.folder / "in.csv").write_text(text)

    def test_both_branches(self):
        printed = self.finish(self.start("pipeline", "in.csv", "hot.jsonl"))
        minutes = [[d for t, _, d in self.readings if t // 60000 == m] for m in range(5)]
        self.assertEqual(
            printed,
            [
                f"1970-01-01T00:0{m}:00.000Z: {len(ds)} readings, mean {sum(ds) / len(ds):.2f}"
                for m, ds in enumerate(minutes)
            ],
        )
        written = (self.folder / "hot.jsonl").read_text().splitlines()
        self.assertEqual(
            [tuple(json.loads(line).values()) for line in written],
            sorted((r for r in self.readings if r[2] >= 40), key=lambda r: r[0]),
        )

    def test_the_input_outgrows_the_budget(self):
        process = self.start("pipeline", "in.csv", "hot.jsonl", TMPDIR="absent")
        self.assertIn("stage 'sort': cannot make a temporary file", process.communicate()[1])

    def test_a_bad_line(self):
        (self.folder / "in.csv").write_text("1,a,2\n2,b,warm\n")
        self.finish(
            self.start("pipeline", "in.csv", "hot.jsonl"),
            1,
            "pipeline: stage 'read': in.csv:2: expected milliseconds,sensor,degrees\n",
        )


class KeyedCount(ExampleTest):
    def setUp(self):
        super().setUp()
        draw = random.Random(2).randrange
        users = [f"u{draw(20)}" for _ in range(1500)]
        self.counts = collections.Counter(users)
        self.text = "".join(f"{user};t;1\n" for user in users)
        (self.folder / "in.csv").write_text(self.text)

    def stored(self):
        rows = self.select("SELECT record_id, value FROM weir_aggregates_1")
        return collections.Counter({user: struct.unpack("qq", value)[0] for user, value in rows})

    def test_two_users(self):
        self.assertEqual(
            self.finish(self.start("keyed_count", "counts.db", SOURCES / "tokens.csv", "u1", "u2")),
            ["u1: 4 records, longest 310", "u2: 3 records, longest 60"],
        )

    def test_the_same_job_with_no_c(self):
        subprocess.run(
            [BUILD / "engine/cli/weir", "run", SOURCES / "keyed_count.rq", "--stream", "in.csv"]
            + ["--columns", "uid,token,elapsed", "--interval", "1ms"]
            + ["--output", "sqlite:counts.db"],
            cwd=self.folder,
            check=True,
        )
        self.assertCountEqual(
            self.select("SELECT uid, count, longest FROM usage"),
            [(user, n, 1) for user, n in self.counts.items()],
        )

    def test_a_bad_record_loses_only_itself(self):
        (self.folder / "in.csv").write_text("a;t;1\na;t;soon\na;t;2\n")
        printed = self.finish(
            self.start("keyed_count", "counts.db", "in.csv", "a"),
            1,
            "in.csv: line 2: the field 'elapsed' must be an integer, not 'soon'\n",
        )
        self.assertEqual(printed, ["a: 2 records, longest 2"])

    def test_four_processes_stay_exact(self):
        for process in [self.start("keyed_count", "counts.db", "in.csv") for _ in range(4)]:
            self.finish(process)
        self.assertEqual(self.stored(), {user: 4 * n for user, n in self.counts.items()})

    def test_one_killed_midway(self):
        self.finish(self.start("keyed_count", "counts.db", "in.csv"))
        # Its input never ends, and it alone counts the user "doomed".
        victim = self.start("keyed_count", "counts.db", "/dev/stdin")
        victim.stdin.write("doomed;t;1\n" * 5000)
        victim.stdin.flush()
        others = [self.start("keyed_count", "counts.db", "in.csv") for _ in range(3)]
        while (seen := self.stored()["doomed"]) < 100:
            self.assertIsNone(victim.poll())
            time.sleep(0.002)
        victim.kill()
        self.finish(victim, -signal.SIGKILL)
        for process in others:
            self.finish(process)

        self.assertEqual(self.select("PRAGMA integrity_check"), [("ok",)])
        stored = self.stored()
        doomed = stored.pop("doomed")
        self.assertIn(doomed, range(seen, 5001))
        self.assertEqual(stored, {user: 4 * n for user, n in self.counts.items()})
        (self.folder / "in.csv").write_text("doomed;t;1\n")
        self.assertEqual(
            self.finish(self.start("keyed_count", "counts.db", "in.csv", "doomed")),
            [f"doomed: {doomed + 1} records, longest 1"],
        )


if __name__ == "__main__":
    unittest.main()
