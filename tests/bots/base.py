"""The loop of the test bots that misbehave."""

import json
import signal
import sys
import time

# No test bot outlasts its test for long, whatever goes wrong.
LIFETIME = 170


def burn(ms):
    """Compute for so long. A jump of the clock is a pause of a virtual machine, which the referee refunds."""
    left, before = ms / 1000, time.thread_time()
    while left > 0:
        now = time.thread_time()
        left -= min(now - before, 0.01)
        before = now


def write(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def send(message):
    write(json.dumps(message).encode() + b"\n")


def move(turn, **more):
    return {"type": "move", "move": turn["legal"][0], **more}


def serve(on_turn, reuse=False, on_end=lambda: None, send=send):
    """Call on_turn(turn, number), and send the message that it returns, or else the first legal move."""
    signal.alarm(LIFETIME)
    number = 0
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "start":
            number = 0
            send({"type": "ready", "reuse": reuse})
        elif message["type"] == "turn":
            send(on_turn(message, number) or move(message))
            number += 1
        elif message["type"] == "end":
            on_end()
