#!/usr/bin/env python3
"""Write text files as the C source behind assets.h: embed.py OUTPUT FILE..."""

import sys
from pathlib import Path


def source(files: list[Path]) -> str:
    lines = ['#include "assets.h"', "", "#include <string.h>", ""]
    for number, file in enumerate(files):
        values = ",".join(map(str, file.read_bytes() + b"\0"))
        lines.append(f"static const unsigned char file{number}[] = {{{values}}};")
    lines += ["", "const char *asset_text(const char *name)", "{"]
    for number, file in enumerate(files):
        lines.append(f'    if (strcmp(name, "{file.name}") == 0)')
        lines.append(f"        return (const char *)file{number};")
    return "\n".join([*lines, "    return NULL;", "}", ""])


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(source([Path(name) for name in sys.argv[2:]]))
