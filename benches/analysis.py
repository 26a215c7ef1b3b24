"""How many of the mistakes that the solver proves `replay --analyse` finds: analysis.py REFEREE"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from typing import Any

SEARCHERS = "@mcts:playouts=300 @champion:nodes=300"
# On the larger boards, the solver reaches only the later plies. On 9x6, only very weak bots still err there.
MATCHES = [
    f"{SEARCHERS} --size 3x4 --opening-plies 2 --games 40",
    f"{SEARCHERS} --size 4x4 --games 16",
    "@sister @minimax:depth=1 --size 9x6 --games 16",
    f"{SEARCHERS} --game domineering --size 8 --games 40",
    f"{SEARCHERS} --game domineering --size 10 --games 16",
]
TRUTH = "--analyse-time 15s --judge none"
WAYS = {"default": "", "judge alone": "--analyse-time 1ms"}


def referee(arguments: str) -> str:
    command = [sys.argv[1], *arguments.split()]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def analyses(log: str, flags: str) -> list[Any]:
    lines = referee(f"replay {log} --all --analyse --json {flags}").splitlines()
    return [json.loads(line)["analysis"] for line in lines]


def plies(mistakes: list[Any]) -> set[int]:
    return {mistake["ply"] for mistake in mistakes}


def compare(truth: Any, analysis: Any) -> dict[str, int]:
    checked = {ply for ply, value in enumerate(truth["values"]) if value}
    real, proven = plies(truth["mistakes"]), plies(analysis["mistakes"]) & checked
    likely = plies(analysis.get("opinions", {}).get("mistakes", [])) & checked
    wrong_values = sum(analysis["values"][ply] not in (None, truth["values"][ply]) for ply in checked)
    return {
        "positions": len(checked),
        "mistakes": len(real),
        "proven": len(real & proven),
        "called likely": len(real & likely),
        "false alarms": len(likely - real),
        "false proofs": wrong_values + len(proven - real),
    }


def main() -> None:
    for match in MATCHES:
        with tempfile.NamedTemporaryFile() as log:
            referee(f"match {match} --seed 2 --log {log.name}")
            truths = analyses(log.name, TRUTH)
            for way, flags in WAYS.items():
                total: Counter[str] = Counter()
                for truth, analysis in zip(truths, analyses(log.name, flags), strict=True):
                    total.update(compare(truth, analysis))
                print(match, way, dict(total), sep=": ", flush=True)


if __name__ == "__main__":
    main()
