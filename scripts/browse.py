#!/usr/bin/env python3
"""Opens a page in headless Chromium, and prints as JSON what it shows, logs and requests."""

import argparse
import base64
import fcntl
import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-lcd-text",
    "--hide-scrollbars",
    "--remote-debugging-pipe",
]
COMPLAINTS = {
    "Log.entryAdded",
    "Runtime.consoleAPICalled",
    "Runtime.exceptionThrown",
    "Page.javascriptDialogOpening",
}
SURVEY = """({
    text: document.body.innerText,
    drawn_text: [...document.querySelectorAll("svg text")].map(label => label.textContent),
    scripts: document.scripts.length,
    too_wide: document.documentElement.scrollWidth > innerWidth,
    background: getComputedStyle(document.body).backgroundColor,
})"""


class Browser:
    """Speaks the DevTools protocol over descriptors 3 and 4, with a NUL after each message."""

    def __init__(self, profile: str) -> None:
        its_input, self.commands = os.pipe()
        self.replies, its_output = os.pipe()
        ends = [fcntl.fcntl(end, fcntl.F_DUPFD, 5) for end in (its_input, its_output)]
        flags = [*FLAGS, f"--user-data-dir={profile}", *["--no-sandbox"] * (os.geteuid() == 0)]
        self.process = subprocess.Popen(
            ["bash", "-c", f'exec chromium "$@" 3<&{ends[0]} 4>&{ends[1]}', "-", *flags],
            pass_fds=ends,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        for end in (its_input, its_output, *ends):
            os.close(end)
        self.unread = b""
        self.events: list[Any] = []
        self.session: dict[str, str] = {}

    def send(self, method: str, number: int, **params: Any) -> None:
        message = {"id": number, "method": method, "params": params, **self.session}
        os.write(self.commands, json.dumps(message).encode() + b"\0")

    def receive(self) -> Any:
        while b"\0" not in self.unread:
            more = os.read(self.replies, 1 << 20)
            if not more:
                raise SystemExit("browse.py: chromium is missing, or ended early")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        if message.get("method") == "Page.javascriptDialogOpening":
            self.send("Page.handleJavaScriptDialog", 0, accept=True)
        return message

    def call(self, method: str, **params: Any) -> Any:
        self.send(method, 1, **params)
        while (message := self.receive()).get("id") != 1:
            pass
        return message["result"]

    def close(self) -> None:
        os.close(self.commands)
        self.process.wait()


def open_tab(browser: Browser, options: argparse.Namespace) -> None:
    target = browser.call("Target.createTarget", url="about:blank")
    attached = browser.call("Target.attachToTarget", flatten=True, **target)
    browser.session = {"sessionId": attached["sessionId"]}
    for domain in ("Page", "Log", "Runtime", "Network"):
        browser.call(f"{domain}.enable")
    size = {"width": options.width, "height": options.height}
    browser.call("Emulation.setDeviceMetricsOverride", deviceScaleFactor=1, mobile=False, **size)
    scheme = {"name": "prefers-color-scheme", "value": "dark" if options.dark else "light"}
    browser.call("Emulation.setEmulatedMedia", features=[scheme])


def visit(browser: Browser, page: Path) -> Any:
    url = page.resolve().as_uri()
    browser.events.clear()
    browser.call("Page.navigate", url=url)
    while not any(event["method"] == "Page.loadEventFired" for event in browser.events):
        browser.receive()
    survey = browser.call("Runtime.evaluate", expression=SURVEY, returnByValue=True)
    seen = survey["result"]["value"]
    sent = [event for event in browser.events if event["method"] == "Network.requestWillBeSent"]
    urls = [event["params"]["request"]["url"] for event in sent]
    seen["requests"] = [other for other in urls if other != url]
    seen["console"] = [event for event in browser.events if event["method"] in COMPLAINTS]
    return seen


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path, nargs="+")
    parser.add_argument("--width", type=int, default=1040)
    parser.add_argument("--height", type=int, default=800)
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--screenshot", type=Path, help="a PNG of the last page")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = Browser(profile)
        try:
            open_tab(browser, options)
            print(json.dumps([visit(browser, page) for page in options.pages]))
            if options.screenshot:
                picture = browser.call("Page.captureScreenshot")["data"]
                options.screenshot.write_bytes(base64.b64decode(picture))
        finally:
            browser.close()


if __name__ == "__main__":
    main()
