"""A game that speaks the wire itself: three plies of two seats.

The option `fault` says how its second step goes wrong.
"""

import json
import os
import signal
import sys
import time


def spin():
    began = time.monotonic()
    while time.monotonic() - began < 120:
        pass


def flood():
    for _ in range(20):
        sys.stdout.write("x" * 2**20)


def asking(seat, legal=(0, 1)):
    return json.dumps({"type": "state", "ask": [{"seat": seat, "view": None, "legal": legal}]})


FAULTS = {
    "raises": lambda: 1 / 0,
    "is-killed": lambda: os.kill(os.getpid(), signal.SIGSEGV),
    "sleeps": lambda: time.sleep(120),
    "spins": spin,
    "floods": flood,
    "chats": lambda: "my debug text",
    "answers-twice": lambda: asking(0) + "\n" + asking(0),
    "asks-a-third-seat": lambda: asking(2),
    "scores-three-seats": lambda: '{"type":"state","scores":[1,2,3]}',
    "scores-nan": lambda: json.dumps({"type": "state", "scores": [float("nan"), 0]}),
    "scores-infinity": lambda: json.dumps({"type": "state", "scores": [0, float("-inf")]}),
    "lists-no-move": lambda: asking(0, []),
    "refuses-its-own-move": lambda: '{"type":"illegal","seat":1,"detail":"no"}',
}

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "setup":
        options, games = message["options"], 0
        answer = json.dumps({"type": "game", "name": options.get("name", "unruly"), "seats": 2})
    elif message["type"] == "new":
        ply, games, answer = 0, games + 1, asking(0)
    else:
        ply += 1
        answer = asking(ply % 2) if ply < 3 else '{"type":"state","scores":[1,0]}'
        if ply == 2 and "fault" in options and games > options.get("after", 0):
            answer = FAULTS[options["fault"]]()
    print(answer, flush=True)
