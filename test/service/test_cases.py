"""The acceptance cases of windows give the same reports through the service as through weir run."""

import json
import os
import subprocess
import sys
import unittest
from pathlib import Path
from urllib.parse import quote

from harness import EX, TRIG, TURTLE, WEIR, ServiceTest

CASES = Path(os.environ["WEIR_SHARED"]) / "cases/windows"


def values_of(option, words):
    return [value for word, value in zip(words, words[1:]) if word == option]


class Cases(ServiceTest):
    def through(self, service, words):
        """The last query's reports. Afterwards the service is empty again."""
        for file in values_of("--data", words):
            service.ask("POST", "/data?default", (CASES / file).read_bytes(), TURTLE)
        queries = [word for word in words if word.endswith(".rq")]
        for query in queries:
            service.ask("PUT", f"/queries/{query}", (CASES / query).read_bytes())
        first = service.get(f"/queries/{queries[0]}")["windows"][0]["stream"]
        streams = {}
        for number, value in enumerate(values_of("--stream", words)):
            name, _, file = value.rpartition("=")
            streams[number] = (CASES / file).read_bytes()
            service.ask("PUT", f"/streams/{number}?iri={quote(EX + name[1:] if name else first)}")
        for number, body in streams.items():
            service.ask("POST", f"/streams/{number}", body, TRIG)
        for number in streams:
            service.advance("end", stream=number)
        reports = service.reports(queries[-1])
        for target in [f"/queries/{q}" for q in queries] + [f"/streams/{n}" for n in streams]:
            service.ask("DELETE", target)
        service.ask("DELETE", "/data?default")
        return reports

    def test_windows(self):
        service = self.serve()
        cases = json.loads((CASES / "cases.json").read_text())
        self.assertTrue(cases)
        for case in cases:
            with self.subTest(case["name"]):
                lines = subprocess.check_output([WEIR, *case["args"]], cwd=CASES).splitlines()
                self.assertEqual(self.through(service, case["args"]), list(map(json.loads, lines)))


if __name__ == "__main__":
    if not CASES.is_dir():
        print(f"there are no cases in {CASES}")
        sys.exit(1 if os.environ.get("CI") else 77)
    unittest.main()
