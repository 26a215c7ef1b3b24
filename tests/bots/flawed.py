"""A bot with the one flaw, or the harmless habit, that its argument names."""

import json
import random
import sys
import time
from typing import Any

FLAW = sys.argv[1]
Message = dict[str, Any]


def send(**message: object) -> None:
    print(json.dumps(message), flush=FLAW != "no-flush" and (FLAW, message["type"]) != ("late-flush", "move"))


def burn(seconds: float) -> None:
    end = time.process_time() + seconds
    while time.process_time() < end:
        pass


def choose(start: Message, turn: Message, games: int) -> list[int]:
    legal: list[list[int]] = turn["legal"]
    is_wrong = {
        "illegal": True,
        "first-only": turn["player"] == -1,
        "chain-only": start["game"] != "chain-reaction",
        "one-move-left": len(legal) == 1,
        "empty-start": any(map(any, start["board"])),
        "long-game": turn["ply"] > 12,
        "strict-fields": len(turn) > 9,
        "stale": games > 1,
    }
    if is_wrong.get(FLAW):
        return [99, 99]
    if FLAW in ("slow", "thinks"):
        burn(0.5 if FLAW == "slow" else 0.06)
    if FLAW == "own-dice":
        return random.choice(legal)
    return legal[-1 if FLAW == "learns" and games > 1 else 0]


def main() -> None:
    start: Message = {}
    games = 0
    if FLAW == "banner":
        print("Welcome!", flush=True)
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "start":
            start, games = message, games + 1
            if FLAW == "declines" and start["game"] != "domineering":
                send(type="unsupported")
            elif FLAW != "never-ready":
                send(type="ready", reuse=FLAW not in ("single-use", "thinks"))
        elif message["type"] == "turn":
            if FLAW == "chatty":
                print("thinking", flush=True)
            answer = json.dumps({"type": "move", "move": choose(start, message, games)})
            if FLAW == "twice":
                print(answer + "\n" + answer, flush=True)
            else:
                send(**json.loads(answer))
        elif message["type"] == "end":
            if FLAW in ("leaves", "single-use"):
                return
            if FLAW == "last-word":
                print("good game", flush=True)
        elif FLAW == "strict-types":
            sys.exit("unknown message")
    if FLAW == "stays":
        time.sleep(20)


main()
