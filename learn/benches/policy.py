"""The policy network of `referee learn` in PyTorch, with its data and model files."""

# PyTorch is too large to install for a type check.
# mypy: disable-error-code="import-not-found, misc"

import json

import numpy
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

INPUT_PLANES = {"domineering": 3, "chain-reaction": 10}


class Policy(torch.nn.Module):
    def __init__(self, game: str, layers: int, planes: int, kernel: int, residual: bool) -> None:
        super().__init__()
        self.description = dict(game=game, layers=layers, planes=planes, kernel=kernel, residual=residual)
        inputs = [INPUT_PLANES[game]] + [planes] * (layers - 1)
        self.hidden = torch.nn.ModuleList(
            torch.nn.Conv2d(count, planes, kernel, padding=kernel // 2) for count in inputs
        )
        self.head = torch.nn.Conv2d(planes, 1, 1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        """From [example, plane, row, col] to the scores before the softmax, [example, cell]."""
        for index, layer in enumerate(self.hidden):
            x = torch.relu_(layer(x) + x if self.description["residual"] and index > 0 else layer(x))
        return self.head(x).flatten(1)


def save(policy: Policy, path: str) -> None:
    tensors = {name: tensor.cpu().float().contiguous() for name, tensor in policy.state_dict().items()}
    save_file(tensors, path, metadata={"referee": json.dumps({"format": 1, **policy.description})})


def load(path: str) -> Policy:
    with safe_open(path, "pt") as file:
        description = json.loads(file.metadata()["referee"])
    if description.pop("format") != 1:
        raise ValueError(f"{path} is not of format 1: only models trained without --tactics load here")
    policy = Policy(**description)
    policy.load_state_dict(load_file(path))
    return policy


def read_examples(path: str, game: str, rows: int, cols: int) -> tuple[torch.Tensor, torch.Tensor]:
    """The planes of each position, and the cell of each move."""
    lines = torch.from_numpy(numpy.loadtxt(path, delimiter=",", dtype="float32"))
    planes = lines.reshape(-1, INPUT_PLANES[game] + 1, rows, cols)
    return planes[:, :-1].contiguous(), planes[:, -1].flatten(1).argmax(1)
