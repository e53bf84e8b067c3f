"""Registering, describing, pausing and chaining queries."""

import unittest

from harness import EX, PREFIXES, TURTLE, ServiceTest, column, select, stamp

RDFS = "http://www.w3.org/2000/01/rdf-schema#"


def construct(register, stream="</streams/s>", value="?v"):
    return (
        f"{PREFIXES}{register} CONSTRUCT {{ ?s :v {value} }} FROM WINDOW ON {stream} [RANGE 1s]"
        " WHERE { ?s :v ?v }"
    )


class Queries(ServiceTest):
    def test_description(self):
        service = self.serve_stream()
        service.post((1200, ":a :v 1"))
        query = service.get("/queries/q")
        self.assertEqual(service.get("/queries"), {"queries": [query]})
        self.assertEqual((query["text"], query["iri"]), (select(), f"{service.url}/queries/q"))
        self.assertIn("?v", query["plan"])
        self.assertEqual((query["state"], query["columns"]), ("running", ["v"]))
        (window,) = query["windows"]
        self.assertEqual(window["stream"], f"{service.url}/streams/s")
        self.assertEqual((window["progress"], window["waits_for"]), (stamp(1200), stamp(2000)))
        counting = service.ask("PUT", "/queries/n", select(window="ELEMENTS 3")).json
        self.assertEqual(counting["windows"][0]["waits_for"], "events")

    def test_a_wrong_query_changes_nothing(self):
        service = self.serve_stream()
        for target in "/queries/x", "/queries/x?dry-run":
            problem = service.ask("PUT", target, "SELECT *\n  WHERE { ?s ?p }", expect=400).json
            self.assertEqual((problem["line"], problem["column"]), (2, 17))
            self.assertIn("no window", service.refusal(400, "PUT", target, "ASK {}"))
        service.ask("PUT", "/queries/x?dry-run", select(), expect=204)
        service.refusal(400, "PUT", "/queries/x", b"SELECT \xff\x00")
        service.refusal(400, "PUT", "/queries/x?r2r=magic", select())
        service.ask("PUT", "/queries/q", select(), expect=200)
        service.refusal(409, "PUT", "/queries/q", select("?s"))
        self.assertEqual([q["text"] for q in service.get("/queries")["queries"]], [select()])

    def test_a_query_may_come_before_its_stream(self):
        service = self.serve()
        (warning,) = service.ask("PUT", "/queries/q", select()).json["warnings"]
        self.assertIn("/streams/s>", warning)
        service.ask("PUT", "/streams/s")
        service.post((1, ":a :v 1"), (1000, ":a :v 2"))
        for accept in "application/sparql-results+json", "*/*", "image/png":
            latest = service.ask("GET", "/queries/q/results", headers={"Accept": accept})
            self.assertEqual(column(latest.json), ["1"])

    def test_pause_and_restart(self):
        service = self.serve_stream()
        service.ask("POST", "/queries/q?action=pause", expect=204)
        service.post((1, ":a :v 1"), (1001, ":a :v 2"))
        self.assertEqual(service.get("/queries/q")["state"], "paused")
        service.ask("GET", "/queries/q/results", expect=204)
        service.ask("POST", "/queries/q", "action=restart", expect=204)
        service.advance(2000)
        self.assertEqual([column(r) for r in service.reports("q")], [["2"]])
        service.refusal(400, "POST", "/queries/q", "action=sing")

    def test_a_chain(self):
        service = self.serve_stream(query=construct(""))
        service.ask("PUT", "/queries/next", select(stream="</queries/q>"))
        service.post((1, ":a :v 1"))
        service.advance(2000)
        (report,) = service.reports("next")
        self.assertEqual((report["time"], column(report)), (stamp(2000), ["1"]))

    def test_a_query_can_write_a_stream_that_others_follow(self):
        service = self.serve_stream(query=construct("REGISTER RSTREAM </streams/out> AS"))
        service.ask("PUT", "/streams/out")
        events = self.follow(service, "/streams/out/events")
        service.post((1, ":a :v 1"), (1000, ":a :v 2"))
        self.assertEqual(events.next()["data"]["time"], stamp(1000))
        service.refusal(409, "POST", "/streams/out?time=5000", "", TURTLE)
        service.refusal(409, "DELETE", "/streams/out")

    def test_a_written_stream_is_read_by_the_iri_that_it_is_written_under(self):
        service = self.serve_stream()
        service.ask("PUT", f"/streams/out?iri={EX}out")
        service.ask("PUT", "/queries/writer", construct("REGISTER RSTREAM :out AS"))
        service.refusal(409, "PUT", "/queries/reader", select(stream="</streams/out>"))
        service.ask("PUT", "/queries/reader", select(stream=":out"), expect=201)

    def test_the_latest_graph_is_linked_data(self):
        service = self.serve_stream(query=construct("", value="?v, 'é\\n'@fr, :b ; a :C"))
        service.post((1, ":a :v 01"), (1000, ":a :v 2"))
        answer = service.ask("GET", "/queries/q/results", None, {"Accept": "application/n-triples"})
        self.assertEqual(answer.headers["Weir-Report-Id"], "1")
        self.assertCountEqual(
            answer.text.splitlines(),
            [
                f'<{EX}a> <{EX}v> "01"^^<http://www.w3.org/2001/XMLSchema#integer> .',
                f'<{EX}a> <{EX}v> "é\\n"@fr .',
                f"<{EX}a> <{EX}v> <{EX}b> .",
                f"<{EX}a> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <{EX}C> .",
            ],
        )

    def test_seeds_and_entailment(self):
        service = self.serve_stream()
        service.ask("PUT", "/data?default", f"{PREFIXES}:w <{RDFS}subPropertyOf> :v .", TURTLE)
        drawn = []
        for turn, seed in enumerate((1, 2)):
            query = select("(RAND() AS ?v)", where="?s :v ?o")
            service.ask("PUT", f"/queries/r?seed={seed}&entailment=rdfs", query)
            service.post((turn * 1000, ":a :w 1"))
            service.advance(turn * 1000 + 1000)
            drawn += column(service.get("/queries/r/results"))
            service.ask("DELETE", "/queries/r")
        self.assertEqual(len(drawn), 2)
        self.assertNotEqual(drawn[0], drawn[1])
        self.assertEqual(service.reports("q"), [])


if __name__ == "__main__":
    unittest.main()
