"""Drives a headless Chromium through a pair of pipes, with no network."""

import base64
import fcntl
import json
import os
import subprocess
import tempfile
from pathlib import Path

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--disable-sync",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--hide-scrollbars",
    "--disable-lcd-text",
]


class Chromium:
    """One tab. `events` has what the browser reported since the page was opened."""

    def __enter__(self):
        self._profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        their_input, our_output = os.pipe()
        our_input, their_output = os.pipe()
        # Chromium takes descriptors 3 and 4, so neither end may be one of those yet.
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD, 10) for end in (their_input, their_output)]
        # Its sandbox refuses to run as root.
        flags = FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else [])
        self._process = subprocess.Popen(
            ["bash", "-c", f'exec chromium "$@" 3<&{ends[0]} 4>&{ends[1]}', "chromium", *flags]
            + [f"--user-data-dir={self._profile.name}", "about:blank"],
            pass_fds=ends,
            stderr=subprocess.DEVNULL,
        )
        for end in (their_input, their_output, *ends):
            os.close(end)
        self._output = os.fdopen(our_output, "wb")
        self._input = os.fdopen(our_input, "rb")
        self._unread = b""
        self._session = {}
        self._sent = 0
        self.events = []
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Network", "Log"):
            self.call(f"{domain}.enable")
        return self

    def __exit__(self, *_):
        self._output.close()  # That ends it.
        try:
            self._process.wait(30)
        except subprocess.TimeoutExpired:
            self._process.kill()
        self._input.close()
        self._profile.cleanup()

    def _receive(self):
        while b"\0" not in self._unread:
            more = self._input.read1(1 << 20)
            if not more:
                raise RuntimeError("Chromium ended early")
            self._unread += more
        text, self._unread = self._unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **parameters):
        self._sent += 1
        request = {"id": self._sent, "method": method, "params": parameters, **self._session}
        self._output.write(json.dumps(request).encode() + b"\0")
        self._output.flush()
        while (reply := self._receive()).get("id") != self._sent:
            pass
        if "error" in reply:
            raise RuntimeError(f"{method}: {reply['error']}")
        return reply["result"]

    def reported(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path):
        self.events = []
        self.call("Page.navigate", url=Path(path).resolve().as_uri())
        while not self.reported("Page.loadEventFired"):
            self._receive()

    def view(self, width, scheme="light", media="screen", scale=1):
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=800,
            deviceScaleFactor=scale,
            mobile=False,
        )
        scheme = {"name": "prefers-color-scheme", "value": scheme}
        self.call("Emulation.setEmulatedMedia", media=media, features=[scheme])

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["result"]["description"])
        return answer["result"].get("value")

    def screenshot(self, bottom):
        """The page from its top down to that many CSS pixels, as a PNG."""
        width = self.evaluate("innerWidth")
        clip = {"x": 0, "y": 0, "width": width, "height": bottom, "scale": 1}
        shot = self.call("Page.captureScreenshot", clip=clip, captureBeyondViewport=True)
        return base64.b64decode(shot["data"])

    def pdf(self):
        self.call("Emulation.setEmulatedMedia", media="")
        a4 = self.call("Page.printToPDF", paperWidth=8.27, paperHeight=11.69)
        return base64.b64decode(a4["data"])
