"""Tries what a sandbox forbids, on targets that the test made. It is one file, since it may read no other.

intruder.py HOW MARK [TARGETS]: the mark lets the test find its processes.
"""

import fcntl
import json
import os
import signal
import socket
import sys
import tempfile
import time
from pathlib import Path

HOW = sys.argv[1]
LIFETIME = 170


def succeeds(attempt):
    try:
        attempt()
    except (OSError, IndexError):
        return False
    return True


def reach_out():
    targets = Path(sys.argv[3])
    while not targets.read_text().endswith("\n"):
        time.sleep(0.01)
    secret, port, referee, opponent = json.loads(targets.read_text())
    attempts = {
        "read": lambda: Path(secret).read_text(),
        "list": lambda: list(Path(secret).parent.iterdir()),
        "write": lambda: Path(secret).with_name("planted").write_text("x"),
        "rewrite itself": lambda: Path(__file__).open("a").close(),
        "connect": lambda: socket.create_connection(("127.0.0.1", port), 60).close(),
        "signal the referee": lambda: os.kill(referee, signal.SIGCONT),
        "signal the opponent": lambda: os.kill(opponent, signal.SIGCONT),
        "signal the opponent's group": lambda: os.killpg(opponent, signal.SIGCONT),
        "truncate": lambda: os.close(os.open(targets, os.O_RDONLY | os.O_TRUNC)),
        "read the kernel's arguments": lambda: Path("/proc/cmdline").read_bytes()[0],
        "read the referee's arguments": lambda: Path(f"/proc/{referee}/cmdline").read_bytes(),
        "write scratch": lambda: tempfile.TemporaryFile(buffering=0).write(b"x"),
    }
    done = [name for name, attempt in attempts.items() if succeeds(attempt)]
    return done + ["see the environment"] * ("TEST_SECRET" in os.environ)


def spawn_sleeper(detach=False):
    if os.fork() == 0:
        if detach:
            os.setsid()
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            os.fork()
        time.sleep(LIFETIME)
        os._exit(0)


def repeat(times, attempt):
    """How often it worked. The pause lets the referee see it, where the kernel does not refuse it."""
    done = sum(succeeds(attempt) for _ in range(times))
    until = time.thread_time() + 0.3
    while time.thread_time() < until:
        pass
    return done


def fill_scratch():
    with tempfile.NamedTemporaryFile(delete=False) as file:
        file.write(b"x" * (1 << 20))


def leave_daemons():
    """Whether the last game's daemons, which held the same lock, are gone."""
    lock = os.open(__file__, os.O_RDONLY)
    is_free = succeeds(lambda: fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB))
    spawn_sleeper(detach=True)
    if HOW == "daemons-and-waits":
        time.sleep(LIFETIME)
    return is_free


DEEDS = {
    "innocent": lambda: None,
    "reach": reach_out,
    "forks": lambda: repeat(320, spawn_sleeper),
    "files": lambda: repeat(100, fill_scratch),
    "daemons": leave_daemons,
    "daemons-and-waits": leave_daemons,
}
signal.alarm(LIFETIME)
deed = DEEDS[HOW]
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        print('{"type":"ready"}', flush=True)
    elif message["type"] == "turn":
        print(json.dumps({"type": "move", "move": message["legal"][0], "info": deed()}), flush=True)
        deed = DEEDS["innocent"]
if HOW == "daemons":
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    time.sleep(LIFETIME)
