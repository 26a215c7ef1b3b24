"""How many games an SPRT needs with random openings and with a book: openings.py REFEREE"""

import json
import subprocess
import sys
import tempfile
from statistics import mean, stdev

GAMES = ["--game domineering --size 8", "--game domineering --size 12", "--game chain-reaction"]
MATCH = "match @champion:nodes=2000 @champion:nodes=1000 --sprt 0,20 --games 2000 --no-log --json"
SEEDS = range(20)


def referee(arguments: str) -> str:
    run = subprocess.run([sys.argv[1], *arguments.split()], check=False, capture_output=True, text=True)
    # An SPRT tells its verdict by the codes 0, 1 and 3.
    if run.returncode not in (0, 1, 3):
        sys.exit(run.stderr)
    return run.stdout


def summary(flags: str) -> str:
    matches = [json.loads(referee(f"{MATCH} {flags} --seed {seed}")) for seed in SEEDS]
    games = [match["games"] for match in matches]
    split = sum(match["pairs"][2] for match in matches) / (sum(games) / 2)
    score = sum(match["wins"] for match in matches) / sum(games)
    error = stdev(games) / len(games) ** 0.5
    return f"{mean(games):.0f} ± {error:.0f} games, {split:.0%} of the pairs are 1-1, the score is {score:.1%}"


def main() -> None:
    for game in GAMES:
        with tempfile.TemporaryDirectory() as folder:
            referee(f"openings {game} --count 1000 --seed 1 --out {folder}/book.jsonl")
            print(game, "random", summary(game), sep=": ", flush=True)
            print(game, "book", summary(f"{game} --openings {folder}/book.jsonl"), sep=": ", flush=True)


if __name__ == "__main__":
    main()
