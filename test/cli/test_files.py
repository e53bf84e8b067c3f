"""Which files are read, in what order, and as which graphs."""

import gzip
import random
import unittest

from harness import EX, PREFIX, Case, event, events, limit_open_files, query, rows

DISORDER = events((11, 4), (1, 1))
PADDING = ("#" * 1023 + "\n").encode() * 1024


class Streams(Case):
    def test_files_of_one_stream_are_merged_by_time(self):
        rng = random.Random(1)
        parts = [[] for _ in range(40)]
        for second in range(2000):
            rng.choice(parts).append((second, second))
        for number, part in enumerate(parts):
            self.write(f"{number}.nq", events(*part))
        names = " ".join(f"{number}.nq" for number in range(40))
        reports = self.reports(f"sum.rq --no-sort --stream :s={names}", preexec_fn=limit_open_files)
        self.assertEqual(reports, rows(*((t + 10, 10 * t + 45) for t in range(0, 2000, 10))))

    def test_ties_go_in_the_order_given(self):
        self.write("q.rq", query(window="ELEMENTS 1"))
        self.write("b.nq", events((1, 7)))
        self.assertEqual(self.reports("q.rq --stream b.nq a.nq")[:2], rows((1, 7), (1, 1)))
        self.assertEqual(self.reports("q.rq --stream a.nq b.nq")[:2], rows((1, 1), (1, 7)))

    def test_a_sparse_stream_does_not_pile_up_a_dense_one(self):
        self.write("dense.nq", events(*((n / 10, 1) for n in range(20000))))
        self.write("sparse.nq", events((0, 5), (1999, 7)))
        line = "join.rq --stream :s=dense.nq --stream :t=sparse.nq --no-sort --max-memory 1M"
        sums = [row.split(",")[1] for row in self.reports(line)]
        self.assertEqual(sums, ["105"] + ["100"] * 198 + ["107"])

    def test_a_directory_is_read_in_natural_order(self):
        for number, name in enumerate(["n2", "n09", "n010", "n100", "o1"]):
            self.write(f"d/{name}.ttl", f"{PREFIX}:{name} :value {number} . :other :value 10 .")
        self.write("d/.hidden", "not RDF")
        self.write("d/inner/x.ttl", "not RDF")
        reports = self.reports("sum.rq --stream d --interval 10s", says="d/inner is left out")
        self.assertEqual([row[-2:] for row in reports], ["10", "11", "12", "13", "14"])

    def test_interval_counts_on_through_a_streams_files(self):
        self.write("b.nq", events((0, 8)))
        reports = self.reports("sum.rq --stream a.nq b.nq --interval 5s")
        self.assertEqual(reports, ["1970-01-01T00:00:10.000Z,3", "1970-01-01T00:00:20.000Z,12"])

    def test_a_path_may_hold_an_equals_sign(self):
        self.write("day=1/x.nq", event(1, 5))
        self.assertEqual(self.reports("sum.rq --stream day=1/x.nq"), rows((10, 5)))
        self.assertEqual(self.reports("sum.rq --stream :s=day=1/x.nq"), rows((10, 5)))

    def test_small_files_are_sorted_and_pipes_are_not(self):
        self.write("b.nq", DISORDER)
        ordered = rows((10, 1), (20, 4))
        self.assertEqual(self.reports("sum.rq --stream b.nq"), ordered)
        self.assertEqual(self.reports("sum.rq --stream b.nq --no-sort", 3), ordered[1:])
        self.assertEqual(self.reports("sum.rq --stream -", 3, stdin=DISORDER), ordered[1:])
        for option in "--sort", "--whole", "--lateness 10s":
            self.assertEqual(self.reports(f"sum.rq --stream - {option}", stdin=DISORDER), ordered)

    def test_the_size_that_counts_is_the_unzipped_one(self):
        member, last = gzip.compress(PADDING), gzip.compress(DISORDER.encode())
        self.write("small.nq.gz", member * 31 + last)
        self.write("large.nq.gz", member * 32 + last)
        self.assertEqual(self.reports("sum.rq --stream small.nq.gz"), rows((10, 1), (20, 4)))
        self.reports("sum.rq --stream large.nq.gz", 3, "--sort")

    def test_a_large_directory_of_small_files_is_sorted(self):
        padding = gzip.compress(PADDING) * 17
        self.write("d/1.nq.gz", padding + gzip.compress(DISORDER.encode()))
        self.write("d/2.nq.gz", padding + gzip.compress(event(2, 2).encode()))
        self.assertEqual(self.reports("sum.rq --stream d"), rows((10, 3), (20, 4)))

    def test_whole_keeps_to_the_memory_cap(self):
        self.write("b.nq", PADDING * 2)
        self.weir("run sum.rq --stream b.nq --whole --max-memory 1M", 1, "--sort .*--max-memory")

    def test_a_stream_may_have_its_own_time_property(self):
        self.write("b.csv", "ts,n\n1704067201000,5\n")
        self.write(
            "q.rq",
            PREFIX
            + """SELECT ?v ?n FROM NAMED WINDOW :a ON :s [RANGE 10s]
            FROM NAMED WINDOW :b ON :t [RANGE 10s]
            { WINDOW :a { ?x ?p ?v FILTER (?v = 2) } WINDOW :b { ?y <urn:weir:column:n> ?n } }""",
        )
        line = "q.rq --stream :s=a.nq --stream :t=b.csv --time-property :t=ts"
        self.assertEqual(self.reports(line), rows((10, "2,5")))

    def test_gzipped_csv_that_is_cut_off_gives_no_half_value(self):
        self.write("q.rq", query().replace(":value ", "<urn:weir:column:v> "))
        whole = gzip.compress(b"t,v\n2024-01-01,1\n2024-01-01,12345\n", compresslevel=0)
        self.write("b.csv.gz", whole[: whole.index(b"345")])
        reports = self.reports("q.rq --stream b.csv.gz", 3, "b.csv.gz:3:1: .* breaks off")
        self.assertEqual(reports, rows((10, 1)))

    def test_at_end(self):
        self.write("q.rq", query(window="RANGE 20s STEP 10s"))
        drained = rows((10, 3), (20, 7), (30, 4))
        self.assertEqual(self.reports("q.rq --stream a.nq"), drained)
        self.assertEqual(self.reports("q.rq --stream a.nq --at-end once"), drained[:2])
        self.assertEqual(self.reports("q.rq --stream a.nq --at-end stop"), drained[:1])

    def test_a_run_that_did_not_drain_says_so_in_its_hint(self):
        self.write("q.rq", query("SELECT ?v").replace("?v } }", "?v FILTER (?v > 9) } }"))
        drained = self.weir("run q.rq --stream a.nq", 0, "no rows came")
        self.assertNotIn("--at-end", drained.stderr)
        for option in "--at-end stop", "--output out.db":
            self.weir(f"run q.rq --stream a.nq {option}", 0, "--at-end drain would")

    def test_no_rows_get_a_hint(self):
        self.write("none.nq", "")
        self.write("typo.rq", query("SELECT ?v").replace(":value", ":valeu"))
        self.write("strict.rq", query("SELECT ?v").replace("?v }", "?v FILTER(?v > 9) }"))
        self.weir("run sum.rq --stream none.nq", says=f"<{EX}s> had no events")
        self.weir("run typo.rq --stream a.nq", says=r"typo\.rq:4:\d+: .*valeu.* matched no triple")
        self.weir("run strict.rq --stream a.nq", says="no rows came of 3 events")
        self.assertEqual(self.weir("run sum.rq --stream a.nq").stderr, "")


class StaticData(Case):
    def select(self, text, options, *arguments):
        self.write("q.rq", PREFIX + text)
        return self.weir(f"query q.rq --format csv {options}", *arguments).stdout.split()[1:]

    def test_graph_names(self):
        self.write("é.ttl", f"{PREFIX}<#a> :p 1 .")
        self.write("empty.ttl", "")
        url = (self.folder / "é.ttl").as_uri()
        self.assertEqual(self.select("SELECT ?s { ?s :p 1 }", "--data ./é.ttl"), [url + "#a"])
        names = "SELECT ?g { GRAPH ?g {} } ORDER BY ?g"
        self.assertEqual(self.select(names, "--named é.ttl --named :g=empty.ttl"), [url, EX + "g"])
        self.assertEqual(self.select("SELECT ?o FROM <g> { ?s :p ?o }", "--data g=é.ttl"), ["1"])

    def test_each_file_has_its_own_blank_nodes(self):
        self.write("b.ttl", f"{PREFIX}_:x :p 1 .")
        count = "SELECT (COUNT(*) AS ?n) { ?s :p 1 }"
        self.assertEqual(self.select(count, "--data b.ttl b.ttl"), ["2"])

    def test_bad_data_is_an_error(self):
        self.write("b.ttl", f"{PREFIX}:a :p 1 .\n:a :p .")
        self.assertEqual(self.select("ASK {}", "--data b.ttl", 1, r"b\.ttl:3:\d+: "), [])
        self.assertEqual(self.select("ASK {}", "--data absent.ttl", 1, "absent.ttl: No such"), [])


if __name__ == "__main__":
    unittest.main()
