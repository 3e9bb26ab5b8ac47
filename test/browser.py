"""Asks a headless browser about the HTML report."""

import html
import json
import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from formats import render

CHROMIUM_FLAGS = [
    *["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"],
    *["--disable-background-networking", "--disable-component-update"],
    *(["--no-sandbox"] if os.geteuid() == 0 else []),
]
FIREFOX_PREFERENCES = {
    "browser.dom.window.dump.enabled": True,
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}

# A frame gives the page any size, which a headless window does not.
FRAME = '<!DOCTYPE html><meta charset="utf-8"><output></output><iframe {} srcdoc="{}"></iframe>'
DRIVER = """<script>onload = () => {
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const tips = (selector) => all(selector).map((node) => node.title);
const shown = (selector) => all(selector).filter((node) => node.checkVisibility());
const column = (title, rows = "tr") => texts(`#ledger ${rows} [data-title="${title}"]`);
const click = (words) => all("button").find((node) => node.textContent.startsWith(words)).click();
const openAll = (selector) => all(selector).forEach((node) => { node.open = true; });
const enter = (name, value) => {
  const [control] = all(`[aria-label="${name}"]`);
  control.value = value;
  for (const event of ["input", "change"]) control.dispatchEvent(new Event(event));
};
let answer;
try { answer = (() => { BODY })(); } catch (error) { answer = String(error); }
parent.document.querySelector("output").textContent = JSON.stringify(answer);
window.dump?.(`<output>${JSON.stringify(answer).replaceAll("&", "&amp;")}</output>\\n`);
};</script></body>"""


def chromium(profile, scheme):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    colours = f"--blink-settings=preferredColorScheme={int(scheme == 'light')}"
    return [program, *CHROMIUM_FLAGS, colours, f"--user-data-dir={profile}", "--dump-dom"]


def firefox(profile, scheme):
    chosen = {"layout.css.prefers-color-scheme.content-override": int(scheme == "light")}
    preferences = (FIREFOX_PREFERENCES | chosen).items()
    Path(profile, "user.js").write_text(
        "".join(f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences)
    )
    program = shutil.which("firefox-esr")
    return [program, "--headless", "--profile", profile, "--screenshot", f"{profile}/page.png"]


def ask(lab, body, *flags, width=1280, scheme="light", browser=chromium):
    """What the JavaScript function `body` returns on the page of the latest records."""
    page = lab.folder / "page.html"
    driven = render(lab, "html", *flags).replace("</body>", DRIVER.replace("BODY", body))
    page.write_text(FRAME.format(f"width={width} height=720", html.escape(driven)), "utf-8")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = browser(profile, scheme)
        if not command[0]:
            pytest.skip(f"no {browser.__name__} on PATH")
        outcome = lab.native([*command, page.as_uri()], env={"HOME": profile})
    answer = re.search("<output>(.+?)</output>", outcome.stdout, re.S)
    assert answer, outcome.stderr
    return json.loads(html.unescape(answer[1]))
