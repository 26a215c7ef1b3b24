"""Times kaggle-environments' Connect Four between two random bots in Python. Usage: python3 connectx.py GAMES

The bots are functions in this process, which is the quickest way that the package has.
Its import is not timed.
"""

from __future__ import annotations

import importlib
import json
import random
import sys
import time
from typing import Any


def bot(observation: Any, configuration: Any) -> int:
    return random.choice([col for col in range(configuration.columns) if observation.board[col] == 0])


def main() -> None:
    games = int(sys.argv[1])
    environment = importlib.import_module("kaggle_environments").make("connectx")
    began = time.perf_counter()
    for _ in range(games):
        last = environment.run([bot, bot])[-1]
        assert [seat.status for seat in last] == ["DONE", "DONE"], last
    print(json.dumps({"games_a_second": games / (time.perf_counter() - began)}))


if __name__ == "__main__":
    main()
