"""Take one or two from the one cell. Whoever takes the last wins."""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "setup":
        print('{"type":"game","name":"nim","seats":2,"board":true}', flush=True)
        continue
    if message["type"] == "new" or "position" in message:
        position = message.get("position", {"board": [[10]], "player": 1})
    for move in message.get("moves", []):
        position = {"board": [[position["board"][0][0] - move["move"][0]]], "player": -position["player"]}
    [[left]], seat = position["board"], int(position["player"] == -1)
    state = {"ask": [{"seat": seat, "legal": [[1], [2]][:left]}]} if left else {"scores": [seat, 1 - seat]}
    print(json.dumps({"type": "state", **state, "position": position}), flush=True)
