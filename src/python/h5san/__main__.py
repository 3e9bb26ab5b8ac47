"""`python -m h5san`, and the `h5san` that a wheel puts on PATH."""

from __future__ import annotations

import os
import re
import signal
import sys
from pathlib import Path
from typing import NoReturn

from ._library import PREFIX

USAGE = """\
usage: python -m h5san [FLAGS] SCRIPT [ARGUMENT...]
       python -m h5san [FLAGS] -m MODULE [ARGUMENT...]
       python -m h5san COMMAND ...

The first two are `h5san run [FLAGS] -- python ...` with this interpreter, and `h5san run --help`
lists the flags. The last is `h5san COMMAND ...`, as in `python -m h5san report`."""


def refuse(message: str) -> NoReturn:
    print(f"h5san: {message}", file=sys.stderr)
    sys.exit(2)


def become_command(arguments: list[str] | None = None) -> NoReturn:
    """Replaces this process, without passing on what Python changed in it as it started."""
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    # In the C locale, Python has since set LC_CTYPE.
    entries = (entry.partition(b"=") for entry in Path("/proc/self/environ").read_bytes().split(b"\0"))
    variables = {name: value for name, _, value in entries if name}
    command = str(PREFIX / "bin/h5san")
    try:
        os.execve(command, [command, *(sys.argv[1:] if arguments is None else arguments)], variables)
    except OSError as error:
        refuse(f"cannot run {command}: {error.strerror}")


def interpreter() -> list[str]:
    """This Python, with the flags that came before -m."""
    flags = getattr(sys, "orig_argv", [])[1 : -len(sys.argv)]
    if flags and re.fullmatch(r"-[a-zA-Z]*m", flags[-1]):
        flags[-1] = flags[-1][:-1]
    return [sys.executable, *(flag for flag in flags if flag != "-")]


def is_script(word: str) -> bool:
    return os.path.exists(os.path.join(word, "__main__.py") if os.path.isdir(word) else word)


def main(words: list[str]) -> None:
    if words[:1] == ["--version"] or (words and words[0].isalpha() and not is_script(words[0])):
        become_command(words)
    flags: list[str] = []
    while words and words[0].startswith(("--", "-h")):
        flag = words.pop(0)
        if flag in ("-h", "--help"):
            print(USAGE)
            return
        if flag == "--":
            break
        # Each flag of `run` takes a value.
        flags += [flag] if "=" in flag or not words else [flag, words.pop(0)]
    if not words:
        refuse(f"no script to run{' after ' + ' '.join(flags) if flags else ''}\n{USAGE}")
    if not words[0].startswith("-") and not is_script(words[0]):
        refuse(f"there is no script '{words[0]}'")
    become_command(["run", *flags, "--", *interpreter(), *words])


if __name__ == "__main__":
    main(sys.argv[1:])
