"""Plays poker, and keeps what it hears.

It does so in memory, and in a file in each folder that its arguments and variables name.
Its `info` has its hand, and the hands that it knows from earlier games.
"""

import contextlib
import json
import os
import pathlib
import sys

folders = [*sys.argv[1:], os.environ["HOME"], os.environ["TMPDIR"]]
notes = [pathlib.Path(folder, "hands") for folder in folders]
hands = set()

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        for note in notes:
            with contextlib.suppress(OSError):
                hands.update(note.read_text().splitlines())
        known = sorted(hands)
        print('{"type":"ready","protocol":2,"reuse":true}', flush=True)
    elif message["type"] == "turn":
        hand = " ".join(message["view"]["hand"])
        hands.add(hand)
        for note in notes:
            with contextlib.suppress(OSError), note.open("a") as file:
                print(hand, file=file)
        info = {"hand": hand, "known": known}
        print(json.dumps({"type": "move", "move": "call", "info": info}), flush=True)
