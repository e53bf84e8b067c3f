"""The console in a real browser, against a real service, by keyboard."""

import os
import sys
import unittest
from pathlib import Path

from browser import Browser, find_chromium

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "service"))
from harness import ServiceTest, select  # noqa: E402

SKIP = 77
CELLS = "tbody td:not(:first-child)"
LINE = "document.querySelector('.chart .line').getAttribute('d')"
MARKUP = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"


class ConsoleTest(ServiceTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.browser.open("about:blank")
        problems, self.browser.problems = self.browser.problems, []
        self.assertEqual(problems, [])

    def test_a_query_is_written_mended_and_followed(self):
        browser, service = self.browser, self.serve()
        browser.open(service.url)
        browser.wait_for_texts("h1", ["Nothing is running yet"])
        service.ask("PUT", "/streams/s")
        browser.wait_for_texts("#streams .name", ["s"])

        browser.activate("#new-query")
        browser.wait_for_texts("h1", ["New query"])
        browser.type("sums")
        browser.press("Tab")
        browser.type(select(what="?s", where="?s :name '😀' oops"))
        browser.wait_for_texts(".faulty mark", ["oops"])
        self.assertRegex(browser.texts("#query-problem")[0], r"^5:\d+: ")

        browser.type(select(what="?s (SUM(?v) AS ?sum)", tail="GROUP BY ?s"))
        browser.press("Enter", control=True)
        browser.wait_for_texts("h1", ["sums"])
        service.post((100, ":a :v 1, 2"), (1100, ":a :v 5"), (2100, ":a :v 9"))
        browser.wait_for_texts(CELLS, [":a", "5", ":a", "3"])
        self.assertEqual(browser.texts(".legend li"), [":a 5"])
        self.assertEqual(browser.evaluate(LINE).count("L"), 1)

        service.advance(3500)
        browser.wait_for_texts(CELLS, [":a", "9", ":a", "5", ":a", "3"])
        self.assertEqual(browser.texts(".legend li"), [":a 9"])
        self.assertEqual(browser.evaluate(LINE).count("L"), 2)

        def rate_while_posting():
            service.post((3600, ":a :v 1"))
            return browser.texts("#streams .rate")[0]

        browser.wait_until(rate_while_posting, lambda rate: rate[0] in "123456789")

    def test_the_editors_example_registers_as_it_is(self):
        browser, service = self.browser, self.serve_stream()
        browser.open(f"{service.url}/#/new")
        browser.wait_for_texts("h1", ["New query"])
        browser.type("q")
        browser.press("Enter")
        browser.wait_for("document.querySelector('#query-problem').textContent")
        self.assertEqual(service.get("/queries/q")["text"], select())

        browser.type("example")
        browser.press("Enter")
        browser.wait_for_texts("h1", ["example"])

    def test_data_stays_text(self):
        browser = self.browser
        text = select(what="?v (1 AS ?n)") + f"# {MARKUP}"
        service = self.serve_stream(query=text)
        service.post((100, f':a :v "{MARKUP}"'), (1100, ":a :v 1"))
        browser.open(service.url)
        browser.wait_for_texts(CELLS, [MARKUP, "1"])
        self.assertIn("<script>", browser.texts(".legend li")[0])
        self.assertIn(MARKUP, browser.texts("pre.code")[0])
        self.assertEqual(browser.texts("main script, main img"), [])

        browser.activate("#streams a")
        browser.wait_for_texts("h1", ["s"])
        browser.wait_until(lambda: service.get("/streams/s")["subscribers"], bool)
        service.post((1200, f':a :v "{MARKUP}"'))
        browser.wait_for_texts(CELLS, [":a", ":v", MARKUP])
        self.assertIs(browser.evaluate("'ran' in window"), False)

    def test_a_numeric_key_gives_a_series_for_each_group(self):
        grouped = select("?id (SUM(?v) AS ?sum)", where="?s :id ?id ; :v ?v", tail="GROUP BY ?id")
        service = self.serve_stream(query=grouped)
        service.post((1, ":a :id 1 ; :v 10 . :b :id 2 ; :v 20"), (1000, ":a :v 1"))
        self.browser.open(service.url)
        self.browser.wait_for_texts(".legend li", ["1 10", "2 20"])

    def test_a_query_is_paused_replaced_and_deleted(self):
        browser, service = self.browser, self.serve()
        service.ask("PUT", "/streams/s")
        service.ask("PUT", "/queries/q?entailment=rdfs", select())
        browser.open(service.url)
        for state in ("paused", "running"):
            browser.activate("[data-part=pause]")
            browser.wait_for_texts("main .badge", [state])
            self.assertEqual(service.get("/queries/q")["state"], state)

        browser.activate("[data-part=edit]")
        browser.wait_for_texts("h1", ["Edit q"])
        browser.type("SELECT oops")
        browser.press("Enter", control=True)
        browser.wait_for("document.activeElement.selectionStart === 7")
        self.assertEqual(service.get("/queries/q")["text"], select())

        browser.type(select(what="?s"))
        browser.press("Enter", control=True)
        browser.wait_for_texts("h1", ["q"])
        self.assertEqual(service.get("/queries/q")["columns"], ["s"])
        self.assertEqual(service.get("/queries/q")["options"], {"entailment": "rdfs"})

        browser.activate("[data-part=remove]")
        browser.wait_for_texts("h1", ["Nothing is running yet"])
        self.assertEqual(service.get("/queries"), {"queries": []})

    def test_a_token_is_asked_for_and_used(self):
        token = "a-token-for-this-test-alone"
        path = self.folder() / "token"
        path.write_text(token)
        browser, service = self.browser, self.serve("--token-file", path)
        service.headers["Authorization"] = f"Bearer {token}"
        service.ask("PUT", "/streams/s")
        service.ask("PUT", "/queries/q", select())
        service.post((100, ":a :v 7"), (1100, ":a :v 8"))

        browser.open(service.url)
        browser.focus("#token")
        browser.type("wrong")
        browser.press("Enter")
        browser.wait_for_texts("#token-problem", ["The service did not accept that token."])
        browser.type(token)
        browser.press("Enter")
        browser.wait_for_texts(CELLS, ["7"])

        service.stop()
        browser.wait_for_texts("#connection", ["offline"])


if __name__ == "__main__":
    if not find_chromium():
        print("Chromium is not installed: put it on PATH, or name it in $CHROMIUM")
        sys.exit(1 if os.environ.get("CI") else SKIP)
    unittest.main()
