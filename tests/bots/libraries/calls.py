"""Makes ordinary library calls, and then resigns. With an argument, only those that need no namespaces."""

import getpass
import mmap
import multiprocessing
import os
import sqlite3
import subprocess
import sys
import tempfile
from pathlib import Path

getpass.getuser()
Path.home().joinpath("notes").write_text("x")
Path("/proc/self/status").read_text()
mmap.mmap(-1, 4096).write(b"x")
os.getloadavg()
with tempfile.NamedTemporaryFile() as file:
    sqlite3.connect(file.name).execute("create table book (move)")
child = subprocess.Popen(["sleep", "60"])
child.terminate()
child.wait()
if len(sys.argv) == 1:
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map(abs, [-1, -2]) == [1, 2]
print('{"type":"ready"}\n', flush=True)
input()
input()
print('{"type":"resign"}', flush=True)
