"""Offers a game of OpenSpiel to the referee. Usage: python3 bridge.py NAME

A move is OpenSpiel's number for an action. A view has the "observation" and the "information_state" as text,
where the game gives them, and the "move_names" of the legal moves in their order. A position is the list of
the steps so far, each a list of the moves of the seats that were asked.
"""

from __future__ import annotations

import difflib
import importlib
import json
import math
import os
import random
import re
import sys
from typing import Any

Json = dict[str, Any]
History = tuple[tuple[int, ...], ...]

SEAT_PARAMETERS = ("players", "num_players", "numPlayers")
SEED_PARAMETERS = ("rng_seed", "seed")
SIZE_PARAMETERS = {"rows": ("num_rows", "height"), "cols": ("columns", "num_cols", "width")}
KINDS = {
    bool: "true or false",
    int: "a whole number below 2^31",
    float: "a number",
    str: "text",
    dict: "a game, such as tic_tac_toe or nim(is_misere=False)",
}
STATES_KEPT = 4096
COLOUR_CODE = re.compile("\x1b\\[[0-9;]*m")

to_json = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


class Refusal(Exception):
    """The game, its options, its seats or a position cannot be had."""


def import_open_spiel() -> Any:
    try:
        return importlib.import_module("pyspiel")
    except ImportError as error:
        raise Refusal(
            f"{sys.executable} cannot import OpenSpiel ({error}); install it with: pip install open_spiel"
        ) from None


def find_type(spiel: Any, name: str) -> Any:
    types = {game_type.short_name: game_type for game_type in spiel.registered_games()}
    if name not in types:
        near = difflib.get_close_matches(name, types) + [known for known in sorted(types) if name in known]
        hint = f"did you mean {' or '.join(list(dict.fromkeys(near))[:4])}?"
        if not name or not near:
            hint = f"its games are {', '.join(sorted(types))}"
        raise Refusal(f"OpenSpiel has no game {name!r}; {hint}")
    if types[name].dynamics == spiel.GameType.Dynamics.MEAN_FIELD:
        raise Refusal(f"{name} is a mean-field game, which is played by a population and not by seats")
    if getattr(types[name], "action_structs_only", False):
        raise Refusal(f"{name} does not list its legal actions, so the bridge cannot offer it")
    return types[name]


def converted(spiel: Any, name: str, value: Any, default: object) -> object:
    """Return the value in the type of the parameter's default, since OpenSpiel converts nothing."""
    kind = type(default)
    is_number = type(value) in (int, float)
    if kind is int and is_number and value == int(value) and abs(value) < 2**31:
        return int(value)
    if kind is float and is_number:
        return float(value)
    if kind is str and is_number:
        return str(value)
    if kind is dict and type(value) is str and value:
        try:
            return spiel.game_parameters_from_string(value)
        except spiel.SpielError as error:
            raise Refusal(f"the option {name} does not name a game: {error}") from None
    if kind in (bool, str) and type(value) is kind:
        return value
    raise Refusal(f"the option {name} must be {KINDS[kind]}, not {to_json(value)}")


def parameters_from(spiel: Any, game_type: Any, options: Json) -> Json:
    defaults = game_type.parameter_specification
    options = dict(options)
    takes_rows = any(name in defaults for name in ("rows", *SIZE_PARAMETERS["rows"]))
    if "board_size" in defaults and not takes_rows and "rows" in options:
        if options.pop("cols", options["rows"]) != options["rows"]:
            raise Refusal(f"the board of {game_type.short_name} has one size, so rows and cols must be equal")
        options.setdefault("board_size", options.pop("rows"))
    parameters = {}
    for given, value in options.items():
        name = next((name for name in (given, *SIZE_PARAMETERS.get(given, ())) if name in defaults), None)
        if name is None:
            known = f"its options are {', '.join(sorted(defaults))}" if defaults else "it takes none"
            raise Refusal(f"{game_type.short_name} has no option {given!r}; {known}")
        if name in parameters:
            raise Refusal(f"the option {name} is given under two names")
        parameters[name] = converted(spiel, given, value, defaults[name])
    return parameters


def add_seats(game_type: Any, parameters: Json, seats: int) -> None:
    name, least, most = game_type.short_name, game_type.min_num_players, game_type.max_num_players
    parameter = next((key for key in SEAT_PARAMETERS if key in game_type.parameter_specification), None)
    if parameter is None:
        return
    if not least <= seats <= most:
        allowed = least if least == most else f"from {least} to {most}"
        raise Refusal(f"the number of seats in {name} is {allowed}, not {seats}")
    if parameters.setdefault(parameter, seats) != seats:
        raise Refusal(f"the option {parameter} is {parameters[parameter]}, but there are {seats} seats")


def with_seeds(spiel: Any, parameters: Json, chance: random.Random) -> Json:
    """Add a seed for each game that draws its own numbers, unless an option has fixed it."""
    seeded = {
        key: with_seeds(spiel, value, chance) if isinstance(value, dict) else value
        for key, value in parameters.items()
    }
    for key in SEED_PARAMETERS:
        if key in find_type(spiel, parameters["name"]).parameter_specification:
            seeded.setdefault(key, chance.randrange(1, 2**31))
    return seeded


def load(spiel: Any, parameters: Json) -> Any:
    return spiel.load_game(parameters["name"], {key: parameters[key] for key in parameters if key != "name"})


def begin(game: Any, chance: random.Random) -> Any:
    return after_chance(game.new_initial_state(), chance)


def after_chance(state: Any, chance: random.Random) -> Any:
    while state.is_chance_node():
        outcomes = state.chance_outcomes()
        state.apply_action(chance.choices(outcomes, [weight for _, weight in outcomes])[0][0])
    return state


def try_loading(spiel: Any, parameters: Json) -> None:
    """Start a game in a child process, because some parameters make OpenSpiel crash instead of raise."""
    from_child, to_parent = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            begin(load(spiel, parameters), random.Random(0))
        except Exception as error:
            os.write(to_parent, (str(error).strip() or repr(error)).encode())
        finally:
            os._exit(0)
    os.close(to_parent)
    with os.fdopen(from_child, encoding="utf-8", errors="replace") as pipe:
        complaint = " ".join(pipe.read().split())
    crashed = os.waitpid(child, 0)[1] != 0
    if crashed or complaint:
        given = to_json({key: value for key, value in parameters.items() if key != "name"})
        raise Refusal(
            f"OpenSpiel cannot start {parameters['name']} with the parameters {given}: "
            f"{complaint[:500] or 'it crashed'}"
        )


class Bridge:
    """One game of OpenSpiel with its options, and the state of the game in progress."""

    def __init__(self, name: str, options: Json, seats: int | None) -> None:
        self.spiel = spiel = import_open_spiel()
        game_type = find_type(spiel, name)
        self.parameters = {**parameters_from(spiel, game_type, options), "name": name}
        if seats is not None:
            add_seats(game_type, self.parameters, seats)
        self.chance = random.Random(0)
        seeded = with_seeds(spiel, self.parameters, self.chance)
        try_loading(spiel, seeded)
        self.game = load(spiel, seeded)
        self.type = self.game.get_type()
        self.seats: int = self.game.num_players()
        if seats not in (None, self.seats):
            raise Refusal(f"with these options, the number of seats in {name} is {self.seats}, not {seats}")
        if not 1 <= self.seats <= 16:
            raise Refusal(f"{name} has {self.seats} seats with these options, but a game may have 1 to 16")

        kinds = spiel.GameType
        takes_seed = seeded != self.parameters
        has_chance = takes_seed or self.type.chance_mode != kinds.ChanceMode.DETERMINISTIC
        self.reloads = takes_seed or self.type.chance_mode == kinds.ChanceMode.SAMPLED_STOCHASTIC
        self.open = self.type.information == kinds.Information.PERFECT_INFORMATION or (
            self.type.information == kinds.Information.ONE_SHOT and not has_chance
        )
        self.gives_position = self.open and not has_chance
        self.state: Any = None
        self.history: History = ()
        self.states: dict[History, Any] = {}

    def describe(self) -> Json:
        least, most = self.game.min_utility(), self.game.max_utility()
        kinds = self.spiel.GameType.Utility
        opposed = self.type.utility in (kinds.ZERO_SUM, kinds.CONSTANT_SUM)
        description = {
            "type": "game",
            "name": f"openspiel:{self.parameters['name']}",
            "seats": self.seats,
            "open": self.open,
            "rank_by": "place",
            "max_plies": max(1, self.game.max_game_length()),
            "rules": (
                f"# {self.type.long_name}\n\nThis is OpenSpiel's game `{self.parameters['name']}`. A move is "
                "OpenSpiel's number for an action. A view has the `observation` and the `information_state` "
                "as text, where the game gives them, and the `move_names` of the legal moves.\n"
            ),
        }
        # Opponents whose returns are from -1 to 1 play for a win. In all other games the amount matters.
        if self.seats == 1 or not (opposed and -1 <= least and most <= 1):
            if not math.isfinite(least):
                raise Refusal(f"{self.parameters['name']} has no lowest score, which a forfeit would need")
            description.update(rank_by="score", min_score=least)
        return description

    def movers(self, state: Any) -> dict[int, list[int]]:
        """Return the legal moves of each seat that is to move."""
        if state.is_terminal():
            return {}
        seats = range(self.seats) if state.is_simultaneous_node() else [state.current_player()]
        return {seat: legal for seat in seats if (legal := state.legal_actions(seat))}

    def apply(self, state: Any, moves: dict[int, int]) -> None:
        if state.is_simultaneous_node():
            state.apply_actions([moves.get(seat, self.spiel.INVALID_ACTION) for seat in range(self.seats)])
        else:
            state.apply_action(moves[state.current_player()])

    def go_to(self, position: Any) -> None:
        if not self.gives_position:
            raise Refusal("a game with chance or secrets cannot start from a position")
        if type(position) is not list or not all(
            type(step) is list and all(type(move) is int for move in step) for step in position
        ):
            raise Refusal("a position is the list of the steps so far, each a list of moves: [[4],[0]]")
        history = tuple(map(tuple, position))
        if history not in self.states:
            known = len(history) - 1 if history[:-1] in self.states else 0
            state = self.states[history[:known]].clone() if known else self.game.new_initial_state()
            for ply in range(known, len(history)):
                legal, step = self.movers(state), history[ply]
                moves = dict(zip(legal, step))
                fits = len(step) == len(legal) > 0 and all(moves[seat] in legal[seat] for seat in legal)
                if not fits:
                    raise Refusal(f"step {ply + 1} of the position, {list(step)}, is not legal")
                self.apply(state, moves)
            if len(self.states) >= STATES_KEPT:
                self.states.clear()
            self.states[history] = state
        self.state, self.history = self.states[history].clone(), history

    def new(self, message: Json) -> Json:
        if message.get("position") is not None:
            self.go_to(message["position"])
        else:
            self.chance.seed(message["seed"])
            if self.reloads:
                self.game = load(self.spiel, with_seeds(self.spiel, self.parameters, self.chance))
            self.state, self.history = begin(self.game, self.chance), ()
        return self.report(message.get("show", False))

    def step(self, message: Json) -> Json:
        if message.get("position") is not None:
            self.go_to(message["position"])
        moves = {move["seat"]: move["move"] for move in message["moves"]}
        self.apply(self.state, moves)
        after_chance(self.state, self.chance)
        if self.gives_position:
            self.history += (tuple(moves[seat] for seat in sorted(moves)),)
        return self.report(message.get("show", False))

    def view(self, seat: int, legal: list[int]) -> Json:
        view = {}
        if self.type.provides_observation_string:
            view["observation"] = self.state.observation_string(seat)
        if self.type.provides_information_state_string:
            view["information_state"] = self.state.information_state_string(seat)
        view["move_names"] = [self.state.action_to_string(seat, move) for move in legal]
        return view

    def report(self, show: bool) -> Json:
        answer: Json = {"type": "state"}
        if self.state.is_terminal():
            answer["scores"] = self.state.returns()
        else:
            answer["ask"] = [
                {"seat": seat, "view": self.view(seat, legal), "legal": legal}
                for seat, legal in self.movers(self.state).items()
            ]
        if self.gives_position:
            answer["position"] = self.history
        if show:
            answer["show"] = {"text": COLOUR_CODE.sub("", str(self.state))}
        return answer


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit("usage: python3 bridge.py NAME")
    # OpenSpiel's C++ prints to stdout at times, so the descriptor itself is pointed at stderr.
    to_referee = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    for line in filter(bytes.strip, sys.stdin.buffer):
        message = json.loads(line)
        try:
            if message["type"] == "setup":
                if message.get("protocol", 1) != 1:
                    raise Refusal("the bridge speaks only version 1 of the games' protocol")
                bridge = Bridge(sys.argv[1], message.get("options") or {}, message.get("seats"))
                answer = bridge.describe()
            elif message["type"] == "new":
                answer = bridge.new(message)
            elif message["type"] == "step":
                answer = bridge.step(message)
            else:
                raise Refusal(f"the bridge does not know the message {message['type']!r}")
        except Refusal as refusal:
            answer = {"type": "error", "detail": str(refusal)}
        to_referee.write(to_json(answer) + "\n")
        to_referee.flush()


if __name__ == "__main__":
    main()
