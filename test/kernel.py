"""Runs cells in a real Jupyter kernel, and gives what a notebook would show under each.

This file needs nothing else of the tests. `run_cells` starts it as a script of the Python in
question, which must have ipykernel.
"""

import importlib
import json
import os
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass

SECONDS = 90


@dataclass
class Output:
    stdout: str = ""
    stderr: str = ""
    error: str = ""  # the traceback, without colours
    text: str = ""  # the cell's value
    html: str = ""


def run_cells(python, cells, cwd, env=None):
    """An Output for each cell. The first is In[1]. The kernel has ended when this returns."""
    done = subprocess.run(
        [python, "-I", __file__],
        input=json.dumps(cells),
        cwd=cwd,
        env=env,
        capture_output=True,
        text=True,
        timeout=3 * SECONDS,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return [Output(**fields) for fields in json.loads(done.stdout)]


def execute(client, cell):
    output = Output()

    def take(message):
        kind, content = message["msg_type"], message["content"]
        if kind == "stream":
            vars(output)[content["name"]] += content["text"]
        elif kind == "error":
            output.error = re.sub(r"\x1b\[[\d;]*m", "", "\n".join(content["traceback"]))
        elif kind in ("execute_result", "display_data"):
            output.text += content["data"].get("text/plain", "")
            output.html += content["data"].get("text/html", "")

    client.execute_interactive(cell, output_hook=take, timeout=SECONDS, stop_on_error=False)
    return vars(output)


def main():
    manager_class = importlib.import_module("jupyter_client").KernelManager
    with tempfile.TemporaryDirectory() as folder:
        # No settings or kernels of the user's, and no network.
        os.environ.update(IPYTHONDIR=folder, JUPYTER_DATA_DIR=folder, JUPYTER_CONFIG_DIR=folder)
        manager = manager_class(transport="ipc", ip=f"{folder}/kernel", shutdown_wait_time=SECONDS)
        manager.kernel_spec.argv[0] = sys.executable
        manager.start_kernel(stdout=sys.stderr)
        client = manager.client()
        try:
            client.start_channels()
            client.wait_for_ready(SECONDS)
            json.dump([execute(client, cell) for cell in json.load(sys.stdin)], sys.stdout)
        finally:
            client.stop_channels()
            manager.shutdown_kernel()


if __name__ == "__main__":
    main()
