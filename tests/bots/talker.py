"""Talks to the referee in the odd or wrong way that its first argument names."""

import json
import os
import signal
import sys
import time

from base import LIFETIME, move, send, serve, write

MODE, *ARGUMENTS = sys.argv[1:]
NOISE = {
    "debug": b"thinking hard\n",
    "binary": b'{"type":"\xff\xfe"}\n',
    "deep": b"[" * 100_000 + b"]" * 100_000 + b"\n",
    "deep-object": b'{"a":' * 100_000 + b"1" + b"}" * 100_000 + b"\n",
}
HOSTILE = "\x1b[2J<script>=1+1\u202e"


def like_windows(message):
    mark = b"\xef\xbb\xbf" if message["type"] == "ready" else b"\r\n"
    write(mark + json.dumps(message).encode() + b"\r\n")


def bytewise(message):
    for byte in json.dumps(message).encode() + b"\n":
        write(bytes([byte]))
        os.sched_yield()


def misbehave(turn):
    if MODE in NOISE:
        write(NOISE[MODE])
    elif MODE == "says":
        write(ARGUMENTS[0].encode() + b"\n")
        sys.stdin.read()
    elif MODE == "endless":
        for _ in range(64):
            write(b"x" * 65536)
    elif MODE == "floods-stderr":
        for _ in range(100):
            sys.stderr.buffer.write(b"y" * 1_000_000)
        print("\n" + json.dumps({"type": "move", "move": turn["legal"][-1]}), file=sys.stderr, flush=True)
    elif MODE == "exits":
        sys.exit("last words")
    elif MODE == "killed":
        print("last words", file=sys.stderr, flush=True)
        os.kill(os.getpid(), signal.SIGSEGV)
    elif MODE == "closes":
        print("last words", file=sys.stderr, flush=True)
        os.close(1)
        time.sleep(LIFETIME)
    elif MODE == "hostile":
        print(HOSTILE, file=sys.stderr, flush=True)


def on_turn(turn, number):
    if number == 0:
        misbehave(turn)
    if MODE == "hostile":
        return move(turn, info=HOSTILE) if number == 0 else {"type": HOSTILE}
    if MODE == "more":
        numbers = turn["random"]
        for count in (1, 65536):
            send({"type": "more", "count": count})
            numbers += json.loads(sys.stdin.readline())["values"]
        return move(turn, info={"seed": turn["seed"], "numbers": [str(numbers[at]) for at in (0, 8, -1)]})
    if MODE == "info":
        return move(turn, info=json.loads(ARGUMENTS[0]))
    if MODE == "pid":
        return move(turn, info=os.getpid())
    if MODE == "twice":
        write(2 * (json.dumps(move(turn)).encode() + b"\n"))
        sys.stdin.read()
    return None


def on_end():
    if MODE == "late":
        send({"type": "move", "move": [2]})
    elif MODE == "leaves":
        sys.exit()


if MODE == "deaf":
    # Enough asked-for numbers fill any pipe.
    write(b'{"type":"ready"}\n')
    time.sleep(0.2)
    write(b'{"type":"more","count":65536}\n' * 100)
    time.sleep(LIFETIME)
senders = {"windows": like_windows, "bytewise": bytewise, "unflushed": lambda it: print(json.dumps(it))}
serve(on_turn, reuse=MODE in ("late", "leaves", "pid"), on_end=on_end, send=senders.get(MODE, send))
