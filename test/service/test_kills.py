"""SIGKILL at 50 seeded points, while a client posts and retries, against an unbroken run."""

import http.client
import random
import select as polling
import unittest

from harness import EX, PREFIXES, TRIG, TURTLE, ServiceTest, select, trig

KILLS = 50
BASE = "http://weir.example.org"
PAUSED = ("new", "gone", "high", "elements", "session")


def registered(operator, query):
    return query.replace("SELECT", f"REGISTER {operator} AS SELECT", 1)


QUERIES = {
    "total": select("(COUNT(*) AS ?v)", "ALL STEP 2s", "?s :n ?n"),
    "sliding": select("?s (SUM(?v) AS ?sum)", "RANGE 3s STEP 1s", tail="GROUP BY ?s"),
    "elements": select("(SUM(?n) AS ?v)", "ELEMENTS 7 STEP 3", "?s :n ?n"),
    "triples": select("(COUNT(*) AS ?v)", "TRIPLES 10 STEP 9", "?s :v ?o"),
    "session": select("(COUNT(?n) AS ?v) (MIN(?n) AS ?first)", "SESSION 400ms", "?s :n ?n"),
    "new": registered("ISTREAM :new", select("DISTINCT ?s ?v", "RANGE 2s STEP 500ms")),
    "gone": registered(
        "DSTREAM :gone", select("DISTINCT ?s", "RANGE 700ms STEP 300ms", stream=":s")
    ),
    "change": select("(MAX(?n) AS ?v)", "RANGE 1s REPORT ON_CONTENT_CHANGE", "?s :n ?n"),
    "blank": select("?s", "RANGE 2s", "?s :n ?n"),
    "random": select("?n (STRUUID() AS ?v)", "RANGE 1s STEP 500ms", "?s :n ?n"),
    "rooms": select(
        "?room (COUNT(*) AS ?n)", where="?s :v ?v } { ?s :in ?room", tail="GROUP BY ?room"
    ),
    "high": f"{PREFIXES}REGISTER ISTREAM :high AS CONSTRUCT {{ [] :about ?s ; :v ?v }} "
    "FROM WINDOW ON </streams/s> [RANGE 2s STEP 1s] WHERE { ?s :v ?v FILTER (?v > 2) }",
    "chained": select("(SUM(?v) AS ?sum)", "ELEMENTS 3 STEP 1", stream=":high"),
    "two": f"{PREFIXES}SELECT ?s ?v FROM WINDOW ON :s [RANGE 1s] "
    "FROM WINDOW ON </streams/t> [RANGE 2s STEP 1s] WHERE { ?s :v ?v ; :flag true }",
}


def script(rng):
    """The requests of a client, and how many events they put on the stream `s`."""
    requests = [("PUT", f"/streams/s?lateness=200ms&iri={EX}s"), ("PUT", "/streams/t")]
    unborn = list(QUERIES)[-1:]
    requests += [("PUT", f"/queries/{q}?seed=7", QUERIES[q]) for q in QUERIES if q not in unborn]
    now = events = 0
    for step in range(220):
        kind = rng.random()
        if step == 40:
            requests += [("PUT", f"/queries/{q}", QUERIES[q]) for q in unborn]
        if kind < 0.65:
            batch = []
            for _ in range(rng.randint(1, 4)):
                now, events = now + rng.choice((0, 30, 100, 150, 600)), events + 1
                triples = (
                    f":s{rng.randrange(4)} :v {rng.randrange(6)} . _:b{events % 2} :n {events}"
                )
                batch.append((max(0, now - rng.choice((0, 0, 0, 150, 900))), triples))
            requests.append(("POST", "/streams/s", trig(*batch), TRIG))
        elif kind < 0.75:
            flag = f"{PREFIXES}:s{rng.randrange(4)} :flag true ."
            requests.append(("POST", f"/streams/t?time={now}", flag, TURTLE))
        elif kind < 0.8:
            requests.append(("POST", f"/streams/s/progress?time={now}"))
        elif kind < 0.9:
            action = rng.choice(("pause", "restart", "restart"))
            requests.append(("POST", f"/queries/{rng.choice(PAUSED)}?action={action}"))
        else:
            room = rng.choice((":hall", ":attic", "[]"))
            body = f"{PREFIXES}:s{rng.randrange(4)} :in {room} ."
            requests.append((rng.choice(("PUT", "POST", "POST")), "/data?default", body, TURTLE))
    return requests + [("POST", f"/streams/{s}/progress?time=end") for s in "st"], events


def keyed(number, method, target, body=None, headers=None):
    return method, target, body, {**(headers or {}), "Idempotency-Key": str(number)}


def outcome(service):
    streams = [(s["events"], s["late"]) for s in service.get("/streams")["streams"]]
    return streams, {query: service.reports(query) for query in QUERIES}


class Kills(ServiceTest):
    def kill_during(self, service, request, rng):
        """Before, within or after the commit. Returns whether the answer got out."""
        connection = service.send(*request)
        polling.select([connection.sock], [], [], rng.choice((0, 0.0003, 0.001, 0.003, 60)))
        self.assertNotIn("Sanitizer", service.kill())
        try:
            return service.receive(connection).status < 300
        except (OSError, http.client.HTTPException):
            return False

    def test_the_reports_are_those_of_an_unbroken_run(self):
        rng = random.Random(7)
        requests, events = script(rng)
        requests = [keyed(number, *request) for number, request in enumerate(requests)]
        unbroken = self.serve("--base", BASE)
        for request in requests:
            unbroken.ask(*request)
        streams, reports = outcome(unbroken)
        self.assertEqual(streams[0][0], events)
        self.assertGreater(min(map(len, reports.values())), 10)

        # With so small a log, some kills come just after a save, and some long after.
        options = "--base", BASE, "--state", self.folder(), "--max-log", "1K"
        service = self.serve(*options)
        doomed = set(rng.sample(range(len(requests)), KILLS))
        seen = []
        for number, request in enumerate(requests):
            if number in doomed:
                seen += service.reports("change", after=len(seen)) if number > 20 else []
                acknowledged = self.kill_during(service, request, rng)
                service = self.serve(*options)
                # A POST is sometimes repeated even so, as when its answer is lost on the way.
                if acknowledged and (request[0] != "POST" or number % 2):
                    continue
            service.ask(*request)

        streams_after, reports_after = outcome(service)
        self.assertEqual(streams_after, streams)
        for query in QUERIES:
            self.assertEqual(reports_after[query], reports[query], query)
        self.assertEqual(seen, reports["change"][: len(seen)])


if __name__ == "__main__":
    unittest.main()
