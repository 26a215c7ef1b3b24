"""Each seat sees its own die, and bids 1 or 2 twice, all at once. It scores its bids times its die, less 7."""

import json
import sys

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "setup":
        seats, sides = message["seats"] or 2, message["options"].get("sides", 6)
        facts = {"name": "dice", "seats": seats, "rank_by": "score", "min_score": -7}
        print(json.dumps({"type": "game", **facts}), flush=True)
        continue
    if message["type"] == "new":
        dice = [message["seed"] // sides**seat % sides + 1 for seat in range(seats)]
        ply, scores = 0, [-7] * seats
    else:
        ply += 1
        for move in message["moves"]:
            scores[move["seat"]] += move["move"]["bid"] * dice[move["seat"]]
    asks = [{"seat": seat, "view": dice[seat], "legal": [{"bid": 1}, {"bid": 2}]} for seat in range(seats)]
    state = {"ask": asks} if ply < 2 else {"scores": scores, "detail": "All have bid."}
    print(json.dumps({"type": "state", **state, "show": {"text": str(dice)}}), flush=True)
