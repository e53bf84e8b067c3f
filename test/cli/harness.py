"""Drives the weir command in a temporary folder. Tests wait for output, never for a time."""

import contextlib
import os
import resource
import select
import subprocess
import tempfile
import unittest
from datetime import datetime, timedelta, timezone
from pathlib import Path

SOURCE = Path(os.environ["WEIR_SOURCE"])
WEIR = str(Path(os.environ["WEIR_BUILD"]).resolve() / "engine" / "cli" / "weir")
PATIENCE = 120  # seconds; only a failing test waits this long
EX = "http://example.org/"
PREFIX = f"PREFIX : <{EX}>\n"
START = datetime(2024, 1, 1, tzinfo=timezone.utc)


def stamp(second):
    return (START + timedelta(seconds=second)).isoformat(timespec="milliseconds")[:-6] + "Z"


def event(second, value, name=None):
    """Two lines of N-Quads."""
    graph = f"<{EX}{name or f'e{second}-{value}'}>"
    time = f'"{stamp(second)}"^^<http://www.w3.org/2001/XMLSchema#dateTime>'
    number = f'"{value}"^^<http://www.w3.org/2001/XMLSchema#integer>'
    return (
        f"{graph} <http://www.w3.org/ns/prov#generatedAtTime> {time} .\n"
        f"{graph} <{EX}value> {number} {graph} .\n"
    )


def events(*pairs):
    return "".join(event(*pair) for pair in pairs)


def query(select="SELECT (SUM(?v) AS ?sum)", window="RANGE 10s", name=":out", stream=":s"):
    return (
        f"{PREFIX}REGISTER RSTREAM {name} AS {select}\n"
        f"FROM NAMED WINDOW :w ON {stream} [{window}]\n"
        "WHERE { WINDOW :w { ?e :value ?v } }\n"
    )


JOIN = f"""{PREFIX}SELECT (SUM(?v) AS ?sum)
FROM NAMED WINDOW :w ON :s [RANGE 10s] FROM NAMED WINDOW :x ON :t [RANGE 10s]
WHERE {{ {{ WINDOW :w {{ ?e :value ?v }} }} UNION {{ WINDOW :x {{ ?e :value ?v }} }} }}
"""


def rows(*pairs):
    """The lines of CSV for reports of one value each."""
    return [f"{stamp(second)},{value}" for second, value in pairs]


class Live:
    """A run that goes on while the test talks to it."""

    def __init__(self, arguments, folder):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.process = subprocess.Popen([WEIR, *arguments], cwd=folder, bufsize=0, **pipes)

    def send(self, text):
        self.process.stdin.write(text.encode())

    def line(self, pipe=None):
        pipe = pipe or self.process.stdout
        if not select.select([pipe], [], [], PATIENCE)[0]:
            raise TimeoutError("no output came")
        return pipe.readline().decode().rstrip()

    def row(self):
        line = self.line()
        return self.line() if line.startswith("_time") else line

    def rest(self):
        """Waits for the end, with standard input left as it is."""
        status = self.process.wait(PATIENCE)
        lines = self.process.stdout.read().decode().splitlines()
        return status, [line for line in lines if not line.startswith("_time")]

    def stop(self):
        with self.process:
            self.process.kill()


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()
        self.write("sum.rq", query())
        self.write("join.rq", JOIN)
        self.write("a.nq", events((1, 1), (2, 2), (11, 4)))

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, name):
        return (self.folder / name).read_text()

    def weir(self, line, status=0, says=(), stdin="", **more):
        more.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run(
            [WEIR, *line.split()],
            cwd=self.folder,
            input=stdin,
            stderr=subprocess.PIPE,
            text=True,
            timeout=PATIENCE,
            **more,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertNotIn("Sanitizer", done.stderr)
        for pattern in [says] if isinstance(says, str) else says:
            self.assertRegex(done.stderr, pattern)
        return done

    def reports(self, line, *arguments, **more):
        return self.weir(f"run {line} --format csv", *arguments, **more).stdout.splitlines()[1:]

    def start(self, line):
        live = Live(f"run {line} --format csv".split(), self.folder)
        self.addCleanup(live.stop)
        return live

    def on_terminal(self, line):
        """What a command prints where standard output is a terminal."""
        ours, theirs = os.openpty()
        self.weir(line, stdout=theirs)
        os.close(theirs)
        text = b""
        with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
            while block := terminal.read(4096):
                text += block
        return text.decode()


def limit_open_files():
    resource.setrlimit(resource.RLIMIT_NOFILE, (32, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
