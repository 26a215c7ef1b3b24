"""PyTorch's side of pytorch.rs. Answers each line of JSON on stdin with one on stdout."""

# PyTorch is too large to install for a type check.
# mypy: disable-error-code="import-not-found"

import json
import sys
import time

import torch
from policy import load, read_examples, save

inputs, moves = read_examples(sys.argv[1], "domineering", 8, 8)


def scores(model: str, copy: str) -> object:
    """The scores of the first examples under a model, which is then saved again."""
    policy = load(model)
    save(policy, copy)
    return policy(inputs[:100]).tolist()


def train(model: str, threads: int, batch: int, rate: float) -> object:
    """The examples a second in one pass over the data, and the loss of each step."""
    torch.set_num_threads(threads)
    # Channels last and the fused optimiser are the fastest settings on a CPU.
    policy = load(model).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(policy.parameters(), lr=rate, weight_decay=0.1, fused=True)
    planes = inputs.contiguous(memory_format=torch.channels_last)
    losses = []
    began = time.perf_counter()
    for positions, targets in zip(planes.split(batch), moves.split(batch), strict=True):
        optimiser.zero_grad()
        loss = torch.nn.functional.cross_entropy(policy(positions), targets)
        loss.backward()
        optimiser.step()
        losses.append(loss.item())
    return len(moves) / (time.perf_counter() - began), losses


print(json.dumps(torch.__version__), flush=True)
for line in sys.stdin:
    request = json.loads(line)
    print(json.dumps(scores(**request) if "copy" in request else train(**request)), flush=True)
