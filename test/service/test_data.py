"""The Graph Store Protocol and the SPARQL Protocol."""

import unittest
from urllib.parse import urlencode
from xml.etree import ElementTree

from harness import EX, PREFIXES, TRIG, TURTLE, ServiceTest, column, select

GRAPH = f"/data?graph={EX}g"
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def objects(service, target):
    text = service.ask("GET", target, headers={"Accept": "application/n-triples"}).text
    return sorted(line.split(" ", 2)[2].removesuffix(" .") for line in text.splitlines())


def sparql(service, query, accept="*/*", expect=200):
    target = "/sparql?" + urlencode({"query": PREFIXES + query})
    return service.ask("GET", target, headers={"Accept": accept}, expect=expect)


class GraphStore(ServiceTest):
    def test_a_named_graph(self):
        service = self.serve()
        service.refusal(404, "GET", GRAPH)
        service.ask("PUT", GRAPH, f"{PREFIXES}:a :v 'one' .", TURTLE, 201)
        service.ask("POST", GRAPH, f"{PREFIXES}:a :v 'two', <relative> .", TURTLE, 204)
        self.assertEqual(objects(service, GRAPH), ['"one"', '"two"', f"<{EX}relative>"])
        service.ask("PUT", GRAPH, f"{PREFIXES}:a :v 'three' .", TURTLE, 204)
        self.assertEqual(objects(service, GRAPH), ['"three"'])
        self.assertEqual(objects(service, "/data?default"), [])
        service.ask("DELETE", GRAPH, expect=204)
        service.refusal(404, "DELETE", GRAPH)
        service.ask("POST", GRAPH, "", TURTLE, 201)
        self.assertEqual(objects(service, GRAPH), [])

    def test_a_wrong_body_leaves_the_graph(self):
        service = self.serve()
        service.ask("PUT", "/data?default", f"{PREFIXES}:a :v 'kept' .", TURTLE, 204)
        wrong = f"{PREFIXES}:a :v 'new' .\n:a :v ."
        self.assertEqual(service.ask("PUT", "/data?default", wrong, TURTLE, 400).json["line"], 5)
        service.refusal(400, "PUT", "/data?default", f"{PREFIXES}:g {{ :a :v 1 }}", TRIG)
        service.refusal(415, "PUT", "/data?default", "a,b", {"Content-Type": "text/csv"})
        for target in "/data", f"{GRAPH}&default", "/data?graph=relative":
            service.refusal(400, "GET", target)
        self.assertEqual(objects(service, "/data?default"), ['"kept"'])

    def test_a_dataset_goes_to_its_graphs(self):
        service = self.serve()
        service.ask("POST", "/data?default", f"{PREFIXES}:a :v 'out' . :g {{ :a :v 'in' }}", TRIG)
        self.assertEqual(objects(service, "/data?default"), ['"out"'])
        self.assertEqual(objects(service, GRAPH), ['"in"'])

    def test_a_change_shows_from_the_next_evaluation(self):
        service = self.serve_stream(query=select("?v", where="?s :v [] } { ?s :in ?v"))
        for second, room in enumerate(("hall", "attic")):
            service.post((second * 1000, ":a :v 1"))
            service.ask("PUT", "/data?default", f"{PREFIXES}:a :in '{room}' .", TURTLE)
            service.advance(second * 1000 + 1000)
        self.assertEqual([column(r) for r in service.reports("q")], [["hall"], ["attic"]])


class Sparql(ServiceTest):
    def test_the_three_ways_to_ask(self):
        service = self.serve()
        query = "SELECT ('a + b;\\n' AS ?v)\r\nWHERE {}"
        for answer in (
            sparql(service, query),
            service.ask("POST", "/sparql", urlencode({"query": query}), FORM),
            service.ask("POST", "/sparql", query, {"Content-Type": "application/sparql-query"}),
        ):
            self.assertEqual(answer.headers.get_content_type(), "application/sparql-results+json")
            self.assertEqual(column(answer.json), ["a + b;\n"])

    def test_it_sees_all_of_each_windows_latest_snapshot(self):
        service = self.serve_stream()
        service.ask("PUT", "/data?default", f"{PREFIXES}:a :in 'hall' .", TURTLE)
        service.post((1, ":a :unasked 1"), (1000, ":a :unasked 2"))
        query = "SELECT (CONCAT(?in, STR(?n)) AS ?v) { ?s :in ?in GRAPH :w { ?s :unasked ?n } }"
        self.assertEqual(column(sparql(service, query).json), ["hall1"])

    def test_formats(self):
        service = self.serve()
        query = "SELECT ?v ?none { VALUES ?v { '<b>&'@en :x 2 } }"
        root = ElementTree.fromstring(sparql(service, query, "application/sparql-results+xml").body)
        terms = [binding[0] for binding in root.findall(".//{*}binding")]
        self.assertCountEqual(
            [(term.tag.split("}")[1], term.text, list(term.attrib.values())) for term in terms],
            [
                ("literal", "<b>&", ["en"]),
                ("uri", f"{EX}x", []),
                ("literal", "2", ["http://www.w3.org/2001/XMLSchema#integer"]),
            ],
        )
        answer = sparql(service, "ASK {}", "application/sparql-results+xml")
        self.assertEqual(ElementTree.fromstring(answer.body).findtext("{*}boolean"), "true")
        sparql(service, "SELECT ('\\b' AS ?v) {}", "application/sparql-results+xml", 406)
        table = sparql(service, "SELECT (:x AS ?v) {}", "text/csv;q=0.5, text/*")
        self.assertEqual(table.text, f"?v\n<{EX}x>\n")
        graph = sparql(service, "CONSTRUCT { :a :b :c } {}", "application/n-triples")
        self.assertEqual(graph.text, f"<{EX}a> <{EX}b> <{EX}c> .\n")
        sparql(service, "CONSTRUCT { :a :b :c } {}", "text/csv", 406)

    def test_refusals(self):
        service = self.serve()
        self.assertEqual(sparql(service, "SELECT ?v {", expect=400).json["line"], 4)
        service.refusal(400, "GET", "/sparql")
        service.refusal(400, "GET", "/sparql?query=ASK{}&query=ASK{}")
        service.refusal(400, "GET", f"/sparql?query=ASK{{}}&default-graph-uri={EX}g")
        service.refusal(400, "POST", "/sparql", "update=CLEAR+ALL", FORM)
        service.refusal(415, "POST", "/sparql", "ASK {}", TURTLE)
        sparql(service, select(), expect=400)

    def test_a_query_opens_no_file_and_no_connection(self):
        service = self.serve()
        file = self.folder() / "secret.ttl"
        file.write_text(f"{PREFIXES}:a :v 1 .")
        answer = sparql(service, f"SELECT * FROM <{file.as_uri()}> {{ ?s ?p ?o }}", expect=400)
        self.assertIn("not loaded", answer.json["detail"])
        answer = sparql(service, f"ASK {{ SERVICE <{service.url}/sparql> {{}} }}", expect=400)
        self.assertIn("SERVICE", answer.json["detail"])


if __name__ == "__main__":
    unittest.main()
