#!/usr/bin/python3
"""Compiles the C in README.md and docs/. The arguments are the compiler's command.

A block is one of three things. An excerpt of an example must be there word for word. A whole
program is built and run, and must print the `text` block that follows it. Any other block is
compiled as statements, which may use the names in CONTEXT.
"""

import os
import pathlib
import re
import subprocess
import sys
import tempfile
import unittest

SOURCE = pathlib.Path(os.environ["WEIR_SOURCE"])
BUILD = pathlib.Path(os.environ["WEIR_BUILD"])
COMPILER = [*sys.argv[1:], "-std=c11", "-Wall", "-Werror", f"-I{SOURCE}/include", "-xc", "-"]
BLOCK = re.compile(r"^```c\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?", re.MULTILINE | re.DOTALL)
CONTEXT = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
extern WeirEngine *engine;
extern WeirQuery *query;
extern WeirStream *stream;
extern WeirGraph *graph;
extern WeirReader *reader;
extern librdf_model *model;
extern const char *text;
int fail(const char *message);
void print_report(void *data, const WeirReport *report);
"""


def words(text):
    return " ".join(text.split())


class Docs(unittest.TestCase):
    def compile(self, code, *options):
        result = subprocess.run([*COMPILER, *options], input=code, text=True, capture_output=True)
        self.assertEqual(result.returncode, 0, result.stderr)

    def check_program(self, code, printed):
        with tempfile.TemporaryDirectory() as folder:
            link = [f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-lweir"]
            self.compile(code, "-o", f"{folder}/program", *link, *self.redland)
            output = subprocess.check_output([f"{folder}/program"], cwd=folder, text=True)
        if printed is not None:
            self.assertEqual(output, printed)

    def check_statements(self, code):
        headers = "".join(f"#include <weir/{h.name}>\n" for h in SOURCE.glob("include/weir/*.h"))
        whole = f"{headers}{CONTEXT}int snippet(void) {{\n{code}\nreturn 0; }}\n"
        self.compile(whole, "-fsyntax-only", "-Wno-unused", *self.redland)

    def test_every_block(self):
        flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "redland"], text=True)
        self.redland = [*flags.split(), "-Wno-unused-command-line-argument"]
        examples = [words(path.read_text()) for path in SOURCE.glob("examples/*.c")]
        programs = 0
        for page in sorted([*SOURCE.glob("README.md"), *SOURCE.glob("docs/*.md")]):
            markdown = page.read_text()
            for block in BLOCK.finditer(markdown):
                code, printed = block.groups()
                with self.subTest(page=page.name, line=markdown.count("\n", 0, block.start()) + 1):
                    if any(words(code) in example for example in examples):
                        continue
                    if "int main(" in code:
                        self.check_program(code, printed)
                        programs += 1
                    else:
                        self.check_statements(code)
        self.assertGreater(programs, 0)

    def test_the_guide_builds_all_of_the_fruit_example(self):
        steps = (SOURCE / "docs/guide.md").read_text().split("## A second market")[0]
        example = (SOURCE / "examples/fruit.c").read_text().split("*/", 1)[1]
        self.assertEqual(words("".join(code for code, _ in BLOCK.findall(steps))), words(example))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
