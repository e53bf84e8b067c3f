"""On the rasqal operator, each shared acceptance case passes or is refused by name."""

import os
import re
import subprocess
import sys
from pathlib import Path

SHARED = Path(os.environ["WEIR_SHARED"])
WEIR = Path(os.environ["WEIR_BUILD"]) / "engine/cli/weir"
SKIPPED = 77

# The cases that it may refuse, and what the message must name.
REFUSED = {
    "windows/window-variable": "WINDOW with a variable",
    "operators/exists-in-or-": "EXISTS",
    "operators/not-exists-": "EXISTS",
    "operators/minus-": "MINUS",
    "operators/path-": "property paths",
    "operators/subquery-": "subqueries",
    "operators/unbound-join-": r"OPTIONAL where \?b",
    "operators/values-bind-": "VALUES",
    "policies/event-graphs": "GRAPH with a variable",
    "policies/now-function": "NOW",
}


def is_refusal(name, why):
    return any(
        name.startswith(start)
        and re.search(rf":\d+:\d+: .*the rasqal operator does not support {construct}", why)
        for start, construct in REFUSED.items()
    )


def main():
    if not (SHARED / "check.py").exists():
        print(f"{SHARED} is absent")
        return 1 if os.environ.get("CI") else SKIPPED
    command = [sys.executable, SHARED / "check.py", WEIR, "--", "--r2r", "rasqal"]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout
    failures = re.findall(r"^FAIL (\S+): (.*)", output, re.MULTILINE)
    wrong = [f"{name}: {why}" for name, why in failures if not is_refusal(name, why)]
    passed = int(re.search(r"^(\d+) passed", output, re.MULTILINE)[1])
    print(*wrong, f"{passed} passed, {len(failures) - len(wrong)} refused", sep="\n")
    return 1 if wrong or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
