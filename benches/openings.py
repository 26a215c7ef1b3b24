"""How many games an SPRT needs with random openings and with a book: openings.py REFEREE"""

import json
import subprocess
import sys
import tempfile
from statistics import mean, stdev

GAMES = ["--game domineering --size 8", "--game domineering --size 12", "--game chain-reaction"]
MATCH = "match @champion:nodes=2000 @champion:nodes=1000 --games 2000 --no-log --json"
SEEDS = range(20)


def referee(arguments: str) -> str:
    run = subprocess.run([sys.argv[1], *arguments.split()], check=False, capture_output=True, text=True)
    # An SPRT tells its verdict by the codes 0, 1 and 3.
    if run.returncode not in (0, 1, 3):
        sys.exit(run.stderr)
    return run.stdout


def length(flags: str, elo1: int) -> str:
    games = [json.loads(referee(f"{MATCH} {flags} --sprt 0,{elo1} --seed {seed}"))["games"] for seed in SEEDS]
    return f"--sprt 0,{elo1} takes {mean(games):.0f} ± {stdev(games) / len(games) ** 0.5:.0f} games"


def summary(flags: str) -> str:
    match = json.loads(referee(f"{MATCH} {flags} --seed 100"))
    elo, split = round(match["elo"]), match["pairs"][2] / sum(match["pairs"])
    return f"{elo:+} Elo, {split:.0%} of the pairs are 1-1, {length(flags, 20)}, {length(flags, elo)}"


def main() -> None:
    for game in GAMES:
        with tempfile.TemporaryDirectory() as folder:
            referee(f"openings {game} --count 1000 --seed 1 --out {folder}/book.jsonl")
            print(game, "random", summary(game), sep=": ", flush=True)
            print(game, "book", summary(f"{game} --openings {folder}/book.jsonl"), sep=": ", flush=True)


if __name__ == "__main__":
    main()
