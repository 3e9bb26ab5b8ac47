"""`python -m h5san`, and the `h5san` that a wheel puts on PATH."""

from __future__ import annotations

import os
import re
import signal
import sys
from pathlib import Path
from typing import NoReturn

from ._library import PREFIX

COMMANDS = ("run", "report", "diff", "inspect", "explain", "doctor", "env", "help", "--version")
USAGE = """\
usage: python -m h5san [FLAGS] SCRIPT [ARGUMENT...]
       python -m h5san [FLAGS] -m MODULE [ARGUMENT...]
       python -m h5san COMMAND ...

The first two are `h5san run [FLAGS] -- python ...` with this interpreter, and `h5san run --help`
lists the flags. The last is `h5san COMMAND ...`, as in `python -m h5san report`."""


def refuse(message: str) -> NoReturn:
    print(f"h5san: {message}", file=sys.stderr)
    sys.exit(2)


def at_start(part: str) -> list[str]:
    """The "cmdline" or "environ" that this process was given."""
    return os.fsdecode(Path("/proc/self", part).read_bytes()).split("\0")[:-1]


def become_command(arguments: list[str] | None = None) -> NoReturn:
    """Replaces this process, without passing on what Python changed in it as it started."""
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    # In the C locale, Python has since set LC_CTYPE.
    entries = (entry.partition("=") for entry in at_start("environ"))
    variables = {name: value for name, _, value in entries if name}
    command = str(PREFIX / "bin/h5san")
    try:
        os.execve(
            command, [command, *(sys.argv[1:] if arguments is None else arguments)], variables
        )
    except OSError as error:
        refuse(f"cannot run {command}: {error.strerror}")


def interpreter() -> list[str]:
    """This Python, with the flags that came before -m."""
    words = at_start("cmdline")[1:]
    flags = words[: len(words) - len(sys.argv) + 1]
    # They end in "-m h5san", or in a word such as "-umh5san".
    last = flags.pop()
    flags.append(re.sub(r"m(h5san.*)?$", "", last if last.startswith("-") else flags.pop()))
    return [sys.executable, *(flag for flag in flags if flag != "-")]


def is_script(word: str) -> bool:
    return os.path.exists(os.path.join(word, "__main__.py") if os.path.isdir(word) else word)


def main(words: list[str]) -> None:
    if words and words[0] in COMMANDS:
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
        refuse(f"'{words[0]}' is neither a script nor a command; see python -m h5san --help")
    become_command(["run", *flags, "--", *interpreter(), *words])


if __name__ == "__main__":
    main(sys.argv[1:])
