"""Drives examples/linked_data_service.c on a free loopback port."""

import http.client
import os
import re
import subprocess
import unittest
from pathlib import Path
from urllib.parse import urlsplit

PROGRAM = Path(os.environ["WEIR_BUILD"]) / "examples/linked_data_service"
COLORS = "http://example.org/colors#"


class LinkedDataService(unittest.TestCase):
    def setUp(self):
        self.server = subprocess.Popen([PROGRAM, "0"], stdout=subprocess.PIPE, text=True)
        self.addCleanup(self.stop)
        self.port = urlsplit(self.server.stdout.readline()).port

    def stop(self):
        self.server.terminate()
        self.server.communicate(timeout=60)
        self.assertEqual(self.server.returncode, 0)

    def request(self, method, path, body=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        self.addCleanup(connection.close)
        connection.request(method, path, body)
        response = connection.getresponse()
        return response.status, response.getheader("Content-Type"), response.read().decode()

    def observe(self, color):
        self.assertEqual(self.request("POST", "/observations", f"[] a <{COLORS}{color}> .")[0], 204)

    def latest(self):
        status, media_type, turtle = self.request("GET", "/latest")
        self.assertEqual((status, media_type), (200, "text/turtle"))
        described = re.findall(r":(\w+) :feels :(\w+) ; :timesSeen (\d+) \.", shorten(turtle))
        return {color: (feeling, int(count)) for color, feeling, count in described}

    def test_it_counts_the_last_five(self):
        self.assertEqual(self.latest(), {})
        self.observe("Blue")
        self.assertEqual(self.latest(), {"Blue": ("cold", 1)})
        for color in ("Red", "Green", "Red", "Red", "Green"):
            self.observe(color)
        self.assertEqual(self.latest(), {"Red": ("warm", 3), "Green": ("cold", 2)})

    def test_it_serves_its_own_data(self):
        self.assertIn(":Yellow :feels :warm .", shorten(self.request("GET", "/colors")[2]))

    def test_a_bad_request_changes_nothing(self):
        red = f"[] a <{COLORS}Red> .\n"
        status, media_type, message = self.request("POST", "/observations", red + "[] a .")
        self.assertEqual((status, media_type), (400, "text/plain"))
        self.assertRegex(message, r"\b2:\d+: ")
        self.assertEqual(self.request("POST", "/observations", "")[0], 400)
        self.assertEqual(self.request("POST", "/observations", red * 5000)[0], 413)
        self.assertEqual(self.request("GET", "/elsewhere")[0], 404)
        self.observe("Green")
        self.assertEqual(self.latest(), {"Green": ("cold", 1)})


def shorten(turtle):
    return " ".join(re.sub(f"<{COLORS}(\\w+)>", r":\1", turtle).split())


if __name__ == "__main__":
    unittest.main()
