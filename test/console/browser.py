"""One page in headless Chromium, driven through the DevTools protocol on a pair of pipes."""

import json
import os
import select
import shutil
import subprocess
import tempfile
import time

PATIENCE_SECONDS = 120

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--remote-debugging-pipe",
]


def find_chromium():
    return os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")


class Browser:
    """`problems` gathers uncaught exceptions and breaches of the page's security policy."""

    def __init__(self):
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        flags = [*FLAGS, f"--user-data-dir={self.profile.name}"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")  # Chromium refuses to start as root without it
        # Chromium reads descriptor 3 and writes 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", find_chromium(), *flags],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            bufsize=0,
        )
        self.unread = b""
        self.last_id = 0
        self.session = {}
        self.problems = []
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Runtime", "Log", "Page"):
            self.call(f"{domain}.enable")

    def close(self):
        self.session = {}
        self.send("Browser.close")
        self.process.communicate(timeout=PATIENCE_SECONDS)
        self.profile.cleanup()

    def send(self, method, **params):
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        return self.last_id

    def receive(self):
        while b"\0" not in self.unread:
            ready, _, _ = select.select([self.process.stdout], [], [], PATIENCE_SECONDS)
            piece = ready and self.process.stdout.read(1 << 20)
            assert piece, "Chromium does not answer"
            self.unread += piece
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method, **params):
        call_id = self.send(method, **params)
        while (message := self.receive()).get("id") != call_id:
            event, details = message.get("method"), message.get("params", {})
            if event == "Page.javascriptDialogOpening":
                self.send("Page.handleJavaScriptDialog", accept=True)
            is_breach = details.get("entry", {}).get("source") == "security"
            if event == "Runtime.exceptionThrown" or is_breach:
                self.problems.append(details)
        assert "error" not in message, message
        return message["result"]

    def open(self, url):
        self.call("Page.navigate", url=url)
        self.wait_for(f"location.href.startsWith({json.dumps(url)})")
        self.wait_for("document.readyState === 'complete'")

    def evaluate(self, expression):
        """The expression's value, or None if it throws."""
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        return None if "exceptionDetails" in answer else answer["result"].get("value")

    def wait_until(self, probe, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition(value := probe()):
            assert time.monotonic() < deadline and not self.problems, (value, self.problems)
            select.select([self.process.stdout], [], [], 0.05)
        return value

    def wait_for(self, expression):
        return self.wait_until(lambda: self.evaluate(expression), bool)

    def texts(self, selector):
        nodes = f"document.querySelectorAll({json.dumps(selector)})"
        return self.evaluate(f"[...{nodes}].map(node => node.textContent)")

    def wait_for_texts(self, selector, expected):
        self.wait_until(lambda: self.texts(selector), lambda texts: texts == expected)

    def focus(self, selector):
        node = f"document.querySelector({json.dumps(selector)})"
        self.wait_for(f"{node}.focus(), document.activeElement === {node}")

    def press(self, key, control=False):
        code, text = {"Enter": (13, "\r"), "Tab": (9, "")}[key]
        event = {"key": key, "windowsVirtualKeyCode": code, "modifiers": 2 if control else 0}
        self.call("Input.dispatchKeyEvent", type="keyDown", text="" if control else text, **event)
        self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def activate(self, selector):
        self.focus(selector)
        self.press("Enter")

    def type(self, text):
        """Replace the text of the field that has the focus."""
        self.evaluate("document.activeElement.select()")
        self.call("Input.insertText", text=text)
