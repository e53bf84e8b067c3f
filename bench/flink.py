#!/usr/bin/env python3
"""Measure `average` on Flink beside Flink SQL's HOP aggregate, in TaskManager CPU time.

Weir reads the benchmark's events as N-Quads and as TriG. SQL reads the same readings as CSV, with
just the three columns that it needs. Every job's rows must agree. One TaskManager runs the jobs in
turn, and the first round, in which the JVM warms up, is given apart.
"""

import argparse
import csv
import math
import re
import shutil
import statistics
import sys
import tempfile
from datetime import datetime
from pathlib import Path

from flink_cluster import ROOT, Cluster, output_of

READING = re.compile(r'BySensor :(\w+) .* "([\d.]+)"\^\^xsd:double .* "(\S+)"\^\^xsd:dateTime')
JOBS = [("Flink SQL, CSV", "Hop", "csv"), ("Weir, N-Quads", "Client", "nq")]
JOBS += [("Weir, TriG", "Client", "trig")]

Rows = dict[tuple[str, str], list[float]]


def write_csv(folder: Path) -> None:
    with (folder / "stream.trig").open() as events, (folder / "stream.csv").open("w") as out:
        for match in filter(None, map(READING.search, events)):
            ms = round(datetime.fromisoformat(match[3]).timestamp() * 1000)
            out.write(f"{match[1]},{match[2]},{ms}\n")


def read_rows(folder: Path) -> Rows:
    rows: Rows = {}
    for part in folder.glob("part-*"):
        with part.open() as lines:
            for instant, sensor, *numbers in csv.reader(lines):
                if instant != "_time":
                    key = (instant[:19].replace("T", " "), sensor.rpartition("/")[2])
                    rows[key] = [float(number) for number in numbers]
    return rows


def agree(a: Rows, b: Rows) -> bool:
    return a.keys() == b.keys() and all(all(map(math.isclose, a[key], b[key])) for key in a)


def measure(cluster: Cluster, parallelism: int, rounds: int) -> dict[str, list[float]]:
    seconds: dict[str, list[float]] = {name: [] for name, _, _ in JOBS}
    expected: Rows = {}
    output = cluster.folder / "output"
    options = [str(ROOT / "bench/queries/average.rq"), "--key", "sosa:madeBySensor"]
    options += ["--format", "csv", "--output", str(output), "--parallelism", str(parallelism)]
    for round_number in range(1 + rounds):
        for name, job_class, extension in JOBS:
            stream = cluster.folder / f"stream.{extension}"
            before = cluster.cpu_seconds("worker0")
            cluster.finish(cluster.submit(*options, "--stream", stream, job_class=job_class))
            seconds[name].append(cluster.cpu_seconds("worker0") - before)
            print(f"{name}: {seconds[name][-1]:.2f} s", file=sys.stderr)
            if round_number == 0:
                rows = read_rows(output / "reports")
                expected = expected or rows
                if not rows or not agree(rows, expected):
                    sys.exit(f"{name} gave other rows than {JOBS[0][0]}")
            shutil.rmtree(output)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a release build's folder")
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--parallelism", type=int, nargs="+", default=[1, 4])
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        output_of(sys.executable, ROOT / "bench/generate.py", folder, "--events", args.events)
        write_csv(Path(folder))
        cluster = Cluster(args.build, Path(folder))
        try:
            cluster.start(1, [], [ROOT / "bench/flink.java"])
            print("| Job | Parallelism | First run | Later runs | Range | Events a CPU second |")
            print("|---|--:|--:|--:|--:|--:|")
            for parallelism in args.parallelism:
                for name, (first, *rest) in measure(cluster, parallelism, args.rounds).items():
                    median = statistics.median(rest)
                    print(
                        f"| {name} | {parallelism} | {first:.1f} s | {median:.1f} s "
                        f"| {min(rest):.1f} to {max(rest):.1f} s "
                        f"| {round(args.events / median, -3):,.0f} |",
                        flush=True,
                    )
        finally:
            cluster.stop()


if __name__ == "__main__":
    main()
