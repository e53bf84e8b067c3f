"""Clients that stall, go away, or send half a request or a wrong one."""

import random
import re
import resource
import socket
import unittest

from harness import EX, ServiceTest, wait_until

HEALTH = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"
POST = b"POST /streams/s?time=1 HTTP/1.1\r\nHost: localhost\r\n"
EVENT = f"<{EX}a> <{EX}v> 1 .".encode()
PLAIN = POST + b"Content-Length: %d\r\n\r\n%s" % (len(EVENT), EVENT)
CHUNKED = (
    POST
    + b"Transfer-Encoding: chunked\r\n\r\n5;x=y\r\n%s\r\n%X\r\n%s\r\n0\r\nT: 1\r\n\r\n"
    % (
        EVENT[:5],
        len(EVENT) - 5,
        EVENT[5:],
    )
)


def statuses(connection):
    """Reads to the end."""
    with connection, connection.makefile("rb") as file:
        return [int(code) for code in re.findall(rb"^HTTP/1.1 (\d+) ", file.read(), re.M)]


def exchange(service, *pieces):
    connection = service.socket()
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    for piece in pieces:
        connection.sendall(piece)
        if len(pieces) > 1:  # by this answer, the service has read the piece
            service.ask("GET", "/health")
    connection.shutdown(socket.SHUT_WR)
    return statuses(connection)


class Connections(ServiceTest):
    def test_pipelined_requests_are_answered_in_order(self):
        service = self.serve_stream()
        absent = HEALTH.replace(b"health", b"absent")
        self.assertEqual(
            exchange(service, PLAIN + HEALTH + CHUNKED + absent + b"\r\n" + PLAIN),
            [204, 200, 204, 404, 204],
        )
        self.assertEqual(service.get("/streams/s")["events"], 3)

    def test_a_byte_at_a_time(self):
        service = self.serve_stream()
        self.assertEqual(exchange(service, *(bytes([byte]) for byte in CHUNKED)), [204])

    def test_old_and_roundabout_requests(self):
        service = self.serve()
        connection = service.socket()
        connection.sendall(b"GET /health HTTP/1.0\n\n")
        self.assertEqual(statuses(connection), [200])
        for authority, status in (b"localhost", 200), (b"example.org", 403):
            absolute = HEALTH.replace(b" /", b" http://%s/" % authority)
            self.assertEqual(exchange(service, absolute), [status])

    def test_malformed_requests(self):
        service = self.serve_stream()
        for request, status in (
            (b"GET\r\n\r\n", 400),
            (b"\x16\x03\x01", 400),
            (b"GET /health HTTP/1.1\r\n\r\n", 400),
            (POST + b"Host: localhost\r\nConnection: close\r\n\r\n", 400),
            (POST + b"Name : value\r\n\r\n", 400),
            (POST + b"Name: a\0b\r\n\r\n", 400),
            (POST + b"Content-Length: -1\r\n\r\n", 400),
            (POST + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\nxx", 400),
            (POST + b"Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 400),
            (POST + b"Transfer-Encoding: chunked\r\n\r\n1\r\nxx\r\n0\r\n\r\n", 400),
            (POST + b"Transfer-Encoding: chunked\r\n\r\n" + b"f" * 20 + b"\r\n", 413),
            (POST + b"A: b\r\n" * 200 + b"\r\n", 431),
            (b"GET /" + b"x" * 200_000, 431),
        ):
            self.assertEqual(exchange(service, request + HEALTH), [status], request[-60:])
        self.assertEqual(service.get("/streams/s")["events"], 0)

    def test_damaged_requests_never_hurt_the_service(self):
        service = self.serve_stream()
        rng = random.Random(1)
        seen = set()
        for _ in range(400):
            request = bytearray(rng.choice((PLAIN, CHUNKED)))
            for _ in range(rng.randint(1, 3)):
                at = rng.randrange(len(request))
                request[at : at + rng.randint(0, 3)] = rng.choices(b"\r\n %:;0f\0\xff", k=2)
            seen.update(exchange(service, request))
        self.assertLessEqual({400, 404}, seen)
        self.assertLess(max(seen), 500)

    def test_half_a_request_takes_nothing(self):
        service = self.serve_stream()
        for request in PLAIN, CHUNKED:
            for length in 10, len(POST), len(request) - 1:
                self.assertEqual(exchange(service, request[:length]), [])
        self.assertEqual(service.get("/streams/s")["events"], 0)

    def test_a_client_that_leaves_before_its_answer(self):
        service = self.serve_stream()
        for _ in range(20):
            with service.socket() as connection:
                connection.sendall(PLAIN)
        wait_until(lambda: service.get("/streams/s")["events"] == 20)
        wait_until(lambda: service.metric("weir_connections") == 1)

    def test_stalled_clients_are_let_go(self):
        service = self.serve("--timeout", "500ms")
        stalled = [service.socket() for _ in range(3)]
        for connection, start in zip(stalled, (b"", HEALTH[:20], HEALTH[:-2])):
            connection.sendall(start)
        stalled[2].sendall(b"Content-Length: 5\r\n\r\nab")
        self.assertEqual([statuses(connection) for connection in stalled], [[], [408], [408]])

    def test_idle_connections_keep_no_one_out(self):
        def few_descriptors():
            resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100))

        service = self.serve(before_exec=few_descriptors)
        for _ in range(200):
            self.enterContext(service.socket()).sendall(HEALTH[:20])
        service.ask("PUT", "/streams/s", expect=201)

    def test_unfinished_bodies_keep_no_one_out(self):
        service = self.serve_stream("--max-body", "10K")
        hoarders = [self.enterContext(service.socket()) for _ in range(9)]
        for connection in hoarders:
            connection.sendall(POST + b"Content-Length: 10000\r\n\r\n" + b" " * 9999)
        wait_until(lambda: service.metric('weir_http_answers_total{status="5xx"}') == 1)
        service.post((1, ":a :v 1"))


if __name__ == "__main__":
    unittest.main()
