"""Bad, late and wild events: what they cost, and how they are told and kept."""

import re
import unittest

from harness import PREFIX, Case, event, events, query, rows, stamp

BAD = event(3, 8).replace('"8"', '"8" oops')


class Rejects(Case):
    def test_rejects_can_be_mended_and_fed_again(self):
        text = event(1, 1) + BAD + events((11, 2), (4, 16), (21, 4))
        says = [r"stdin:4:\d+: ", r"stdin:7:1: .*late.*--lateness.*--sort", "--lateness 7000ms"]
        reports = self.reports("sum.rq --stream - --rejects r.nq", 3, says, stdin=text)
        self.assertEqual(reports, rows((10, 1), (20, 2), (30, 4)))
        self.assertEqual(
            re.findall(r"(?m)^# (.*?): stdin", self.read("r.nq")), ["rejected", "late"]
        )
        self.write("r.nq", self.read("r.nq").replace(" oops", ""))
        self.assertEqual(self.reports("sum.rq --stream r.nq"), rows((10, 24)))

    def test_rejects_of_every_format_can_be_fed_again(self):
        self.write("map.rq", PREFIX + "CONSTRUCT { [] :value ?n } { BIND(xsd:integer(?v) AS ?n) }")
        typed = "^^<http://www.w3.org/2001/XMLSchema#dateTime>"
        times = [stamp(11), "oops", stamp(2), "oops", stamp(12)]
        for name, head, form in [
            ("csv", "t,v\n", "{t},{v}\n"),
            ("jsonl", "", '{{"t": "{t}", "v": {v}}}\n'),
            ("ttl", PREFIX, f':e{{v}} :at "{{t}}"{typed} ; :value {{v}} .\n'),
            ("log.ttl", PREFIX, f':e :at "{{t}}"{typed} . :e{{v}} :value {{v}} .\nMESSAGE\n'),
            ("trig", PREFIX, f':e{{v}} :at "{{t}}"{typed} . :e{{v}} {{{{ [] :value {{v}} }}}}\n'),
        ]:
            with self.subTest(name):
                body = "".join(form.format(t=t, v=2**n) for n, t in enumerate(times))
                self.write(f"in.{name}", head + body)
                line = "sum.rq " + ("--map map.rq" if name in ("csv", "jsonl") else "")
                first = self.reports(f"{line} --stream in.{name} --no-sort --rejects r.{name}", 3)
                self.assertEqual(first, rows((20, 17)))
                self.write(f"r.{name}", self.read(f"r.{name}").replace("oops", stamp(3)))
                self.assertEqual(self.reports(f"{line} --stream r.{name}"), rows((10, 14)))

    def test_a_partly_used_event_is_marked(self):
        self.write("q.rq", query(window="RANGE 20s STEP 10s"))
        text = events((1, 1), (11, 2), (5, 4))
        reports = self.reports("q.rq --stream - --rejects r.trig", 3, "1 partly used", stdin=text)
        self.assertEqual(reports, rows((10, 1), (20, 7), (30, 2)))
        self.assertIn("# late, partly used: stdin:5:1: ", self.read("r.trig"))

    def test_strict_stops_at_the_first(self):
        for bad in BAD, event(2, 8):
            text = events((1, 1), (11, 2)) + bad + event(21, 4)
            reports = self.reports("sum.rq --stream - --strict", 1, r"stdin:[56]:", stdin=text)
            self.assertEqual(reports, rows((10, 1)))

    def test_all_are_counted_but_few_are_told(self):
        text = events((11, 1), (1, 1), (2, 1)) + "".join(BAD + event(12, n) for n in range(30))
        says = ["events read: 63\n", "late: 2\n", "rejected: 30\n", "reports: 1\n"]
        done = self.weir("run sum.rq --stream - --stats", 3, says, stdin=text)
        self.assertEqual(len(re.findall("stdin:", done.stderr)), 21)

    def test_a_wild_time_costs_one_event_of_a_merge(self):
        self.write("b.nq", events((3, 8), (9000, 64), (9001, 64), (4, 16)))
        line = "sum.rq --stream a.nq b.nq --no-sort --max-jump 1m"
        reports = self.reports(line, 3, [r"b\.nq:3:1: .*--max-jump", "2 events rejected"])
        self.assertEqual(reports, rows((10, 27), (20, 4)))

    def test_messages_escape_what_they_quote(self):
        self.weir("run sum.rq --stream \x1b[2Jx", 1, r"\\u001B\[2Jx")

    def test_rejects_that_cannot_be_kept_are_an_error(self):
        text = event(1, 1) + BAD
        self.weir("run sum.rq --stream - --rejects /dev/full", 1, "No space", stdin=text)


if __name__ == "__main__":
    unittest.main()
