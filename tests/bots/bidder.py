"""Bids the number that it is given, but only once three bots have been asked in that round."""

import json
import sys
import time
from pathlib import Path

meeting, bid = Path(sys.argv[1]), int(sys.argv[2])
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        print(json.dumps({"type": "ready"}), flush=True)
    elif message["type"] == "turn":
        (meeting / f"{message['ply']}-{message['seat']}").touch()
        for _ in range(3000):
            if len(list(meeting.glob(f"{message['ply']}-*"))) == 3:
                break
            time.sleep(0.02)
        print(json.dumps({"type": "move", "move": [bid]}), flush=True)
