"""Runs a command that serves pages, as a user would."""

import os
import re
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def served(home: Path, *arguments: str, port: int = 0, core: int | None = None) -> Iterator[str]:
    """Gives its address, on loopback. With `core`, on Linux, it runs on that core alone."""
    command = [sys.executable, "-m", "tiddlycam", *arguments, "--host", "127.0.0.1", "--port", str(port)]
    if core is not None:
        command = ["taskset", "--cpu-list", str(core), *command]
    environment = {**os.environ, "TIDDLYCAM_HOME": str(home)}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            said = []
            for line in run.stderr:
                if found := re.search(r"http://[\d.:]+", line):
                    break
                said.append(line)
            else:
                raise SystemExit("".join(said))
            threading.Thread(target=sys.stderr.writelines, args=(run.stderr,), daemon=True).start()
            yield found[0]
        finally:
            run.terminate()
