"""Uses CPU time or memory: burner.py HOW AMOUNT..., with an amount (ms or MiB) for each of its turns.

The last amount holds for all later turns.
"""

import json
import mmap
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from base import LIFETIME, burn, move, send, serve

HOW, *AMOUNTS = sys.argv[1:]
held = []


def burn_between_ticks(ms):
    """Sleep through every timer tick, which the coarse clock shows."""
    coarse = 6
    tick, until = time.clock_getres(coarse), time.thread_time() + ms / 1000
    while time.thread_time() < until:
        last = time.clock_gettime(coarse)
        while time.clock_gettime(coarse) == last:
            time.sleep(tick / 20)
        rest = time.monotonic() + tick * 0.7
        while time.monotonic() < rest:
            pass


def help_out(ms):
    Path("/proc/thread-self/comm").write_text("helper")
    burn(ms)


def in_child(work, detached=False):
    """Do the work in another process, and wait until that has closed its pipe."""
    done, working = os.pipe()
    child = os.fork()
    if child == 0:
        if detached:
            os.setsid()
            if os.fork():
                os._exit(0)
        signal.alarm(LIFETIME)
        work()
        os.close(working)
        if detached:
            time.sleep(LIFETIME)
        os._exit(0)
    os.close(working)
    os.read(done, 1)
    os.close(done)
    if HOW != "unwaited":
        os.waitpid(child, 0)


def allocate(mib):
    for _ in range(mib):
        held.append(mmap.mmap(-1, 1 << 20, flags=mmap.MAP_PRIVATE))
        held[-1].write(b"x" * (1 << 20))


def copy_and_burn():
    for part in held:
        part[:] = b"y" * len(part)
    burn(1000)


def on_turn(turn, number):
    amount = int(AMOUNTS[min(number, len(AMOUNTS) - 1)])
    if HOW in ("itself", "helped-at-start"):
        burn(amount)
    elif HOW == "dodging":
        burn_between_ticks(amount)
    elif HOW == "threads":
        threads = [threading.Thread(target=burn, args=[amount / 3]) for _ in range(3)]
        for action in (threading.Thread.start, threading.Thread.join):
            for thread in threads:
                action(thread)
    elif HOW == "helped" and amount:
        threading.Thread(target=help_out, args=[amount]).start()
        burn(amount)
    elif HOW == "shell" and amount:
        code = f"import base; base.burn({amount})"
        subprocess.run(["sh", "-c", '"$0" -c "$1"; :', sys.executable, code], check=True)
    elif HOW in ("children", "unwaited") and amount:
        for _ in range(amount // 2):
            in_child(lambda: burn(2))
    elif HOW == "daemon" and amount:
        in_child(lambda: burn(amount), detached=True)
    elif HOW == "pondering" and number == 0:
        send(move(turn))
        burn(amount)
        Path("pondered").touch()
        return move(json.loads(sys.stdin.readline()))
    elif HOW == "patient":
        for _ in range(amount // 10):
            if not Path("pondered").exists():
                time.sleep(0.01)
    elif HOW == "chattering":
        while True:
            print("still thinking", file=sys.stderr, flush=True)
    elif HOW == "asking" and number == 0:
        Path("asking").touch()
        while not Path("suspended").exists():
            burn(1)
        send({"type": "more", "count": 1})
        sys.stdin.readline()
    elif HOW == "memory":
        allocate(amount)
    elif HOW == "memory-in-children" and amount:
        for _ in range(4):
            in_child(lambda: allocate(amount // 4), detached=True)
        burn(50)
    elif HOW == "memory-shared" and amount:
        allocate(amount)
        for _ in range(4):
            in_child(lambda: None, detached=True)
        burn(50)
    elif HOW == "memory-and-programs" and amount:
        allocate(amount)
        # A child uses its parent's memory until it executes the program, and these steps delay that.
        steps = [(os.POSIX_SPAWN_DUP2, 2, 9)] * 20_000
        for _ in range(50):
            os.waitpid(os.posix_spawn("/bin/true", ["true"], {}, file_actions=steps), 0)
    elif HOW == "memory-copied" and amount:
        allocate(amount)
        in_child(copy_and_burn)
    return None


if HOW == "helped-at-start":
    pool = ThreadPoolExecutor()
    pool.submit(help_out, 150).result()
if HOW == "unwaited":
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
serve(on_turn, reuse=HOW == "itself")
