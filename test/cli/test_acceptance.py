"""The acceptance cases that lie beside the checkout, in every group."""

import os
import subprocess
import sys
from pathlib import Path

from harness import WEIR

SKIPPED = 77

checker = Path(os.environ["WEIR_SHARED"]) / "check.py"
if not checker.exists():
    print(f"{checker} is absent, so the acceptance cases cannot run")
    sys.exit(1 if os.environ.get("CI") else SKIPPED)
sys.exit(subprocess.run([sys.executable, checker, WEIR]).returncode)
