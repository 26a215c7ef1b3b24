"""Talks to the referee, and asks game.py about the rules. You should not need to change this file."""

from __future__ import annotations

import importlib
import json
import marshal
import math
import os
import random
import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, TextIO

Json = dict[str, Any]

CACHE_BYTES = 64 << 20
FULLY_CHECKED_POSITIONS = 1000
LONGEST_HOLD_SECONDS = 0.05
# A slip in one of these names would otherwise go unnoticed. Each is found without its _ and a last S.
OPTIONAL_CONSTANTS = {
    name.replace("_", "").rstrip("S"): name
    for name in ("OPTIONS", "MAX_PLIES", "OPENING_PLIES", "SECRETS", "CHANCE", "RANK_BY", "MIN_SCORE")
}


def make_encoder() -> Callable[[object], str]:
    """JSONEncoder builds its encoder anew for each value. Where Python allows it, build that only once."""
    try:
        parts: Any = json.encoder
        refuse, quote = json.JSONEncoder().default, parts.encode_basestring_ascii
        chunks = parts.c_make_encoder(None, refuse, quote, None, ":", ",", False, False, False)
    except (AttributeError, TypeError):
        return json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode
    return lambda value: "".join(chunks(value, 0))


to_json = make_encoder()
read_json = json.JSONDecoder().raw_decode


class Refusal(Exception):
    """The options, the seats or a position do not suit the game."""


class IllegalMove(Exception):
    """check_move has found fault with a move. The arguments are the seat and the reason."""


def fail(mistake: str) -> NoReturn:
    sys.exit(f"game.py: {mistake}")


def refuse_if(reason: object) -> None:
    if reason:
        raise Refusal(sentence(reason))


def sentence(reason: object) -> str:
    if not isinstance(reason, str):
        fail(f"a check function must return None or a sentence on what is wrong, not {reason!r}")
    return reason


def encode(value: object, source: str) -> str:
    try:
        return to_json(value)
    except (TypeError, ValueError, RecursionError) as error:
        fail(f"{source} returned something that cannot be sent as JSON ({error}): {value!r:.300}")


def round_trip(value: object, source: str) -> tuple[str, Any]:
    """Return the JSON text of a position or of moves, and the equal copy that this text reads as."""
    text = encode(value, source)
    copy = read_json(text)[0]
    if copy != value:
        fail(
            f"{source} returned a tuple, or a dict with a key that is not a string. JSON has neither, "
            f"so use lists and string keys: {value!r:.300}"
        )
    return text, copy


def is_number(value: object) -> bool:
    return isinstance(value, (int, float)) and not isinstance(value, bool) and math.isfinite(value)


def with_defaults(given: Json, defaults: Json) -> Json:
    kinds = {bool: "true or false", int: "a whole number", float: "a number", str: "text", list: "a list"}
    options = dict(defaults)
    for name, value in given.items():
        if name not in defaults:
            known = f"its options are {', '.join(defaults)}" if defaults else "it takes none"
            raise Refusal(f"the game has no option {name!r}; {known}")
        kind = type(defaults[name])
        if kind in (int, float) and is_number(value) and kind(value) == value:
            value = kind(value)
        if kind in kinds and type(value) is not kind:
            raise Refusal(f"the option {name} must be {kinds[kind]}, not {to_json(value)}")
        options[name] = value
    return options


class NoChance(random.Random):
    """Stands in for the random numbers in a game that says it uses none."""

    def random(self) -> float:
        fail("CHANCE is False, but the game drew a random number")

    def getrandbits(self, k: int, /) -> int:
        return int(self.random())


class Game:
    """What both kinds of game share. `rules` is the module game.py.

    `current` is JSON text with the field "position", so the rules only ever get copies of the position.
    `spare` is such a copy that is known to be unchanged, or None.
    """

    functions: tuple[str, ...]
    gives_position = True
    current = ""
    spare: Any = None

    def __init__(self, rules: Any, given: Json, seats: int | None) -> None:
        self.rules = rules
        for name in ("NAME", *self.functions):
            if not hasattr(rules, name):
                fail(f"a {rules.KIND} game must define {name}")
        allowed = self.allowed_seats()
        self.seats = allowed[0] if seats is None else seats
        if self.seats not in allowed:
            choices = " or ".join(", ".join(map(str, sorted(allowed))).rsplit(", ", 1))
            raise Refusal(f"the number of seats (players) must be {choices}, not {seats}")
        self.options = with_defaults(given, getattr(rules, "OPTIONS", {}))
        refuse_if(hasattr(rules, "check_options") and self.check_options())
        self.answers: dict[bytes, str] = {}
        self.cached_bytes = 0
        self.move_lists: dict[bytes, str] = {}

    def allowed_seats(self) -> list[int]:
        raise NotImplementedError

    def check_options(self) -> object:
        raise NotImplementedError

    def start(self) -> Any:
        raise NotImplementedError

    def play(self, position: Any, moves: list[Json]) -> Any:
        raise NotImplementedError

    def status(self, position: Any) -> str:
        """Return the JSON fields that say who is to move, or how the game ended."""
        raise NotImplementedError

    def describe(self) -> Json:
        description = {"type": "game", "name": self.rules.NAME, "seats": self.seats}
        for name in ("MAX_PLIES", "OPENING_PLIES", "RANK_BY", "MIN_SCORE"):
            if hasattr(self.rules, name):
                description[name.lower()] = getattr(self.rules, name)
        page = Path(__file__).with_name("rules.md")
        if page.exists():
            description["rules"] = page.read_text(encoding="utf-8", errors="replace")
        return description

    def new(self, message: Json) -> str:
        position, show = message.get("position"), message.get("show", False)
        if position is None:
            return self.state(self.start(), "start", show)
        refuse_if(not self.gives_position and "a game with chance or secrets cannot start from a position")
        self.check_shape(position, self.start())
        refuse_if(hasattr(self.rules, "check_position") and self.rules.check_position(position))
        try:
            return self.state(position, "start", show)
        except (LookupError, TypeError, ValueError) as error:
            traceback.print_exc()
            raise Refusal(f"the rules cannot read this position: {error!r}") from None

    def position(self) -> Any:
        copy, self.spare = self.spare, None
        return read_json(self.current)[0]["position"] if copy is None else copy

    def step(self, message: Json) -> str:
        position, show = message.get("position"), message.get("show", False)
        if position is None or not self.gives_position:
            return self.state(self.play(self.position(), message["moves"]), "play", show)
        position = self.play(position, message["moves"])
        if show or position is None:
            return self.state(position, "play", show)
        # This is a search, which reaches most positions by several paths. marshal makes a key quickest.
        try:
            key = marshal.dumps(position, 2)
        except ValueError:
            return self.state(position, "play", show)
        self.current = self.answers.get(key) or self.remember(key, position)
        self.spare = None
        return self.current

    def remember(self, key: bytes, position: Any) -> str:
        """Work out an answer for a search. Once many have passed the costly checks, those are left out."""
        if len(self.answers) < FULLY_CHECKED_POSITIONS:
            answer = self.state(position, "play", False)
        else:
            text = encode(position, "play")
            answer = f'{{"type":"state",{self.status(position)},"position":{text}}}'
        self.cached_bytes += len(key) + len(answer)
        if self.cached_bytes > CACHE_BYTES:
            self.answers.clear()
            self.cached_bytes = 0
        self.answers[key] = answer
        return answer

    def check_shape(self, position: Any, start: Any) -> None:
        if type(position) is not type(start):
            raise Refusal(f"a position must look like this one: {to_json(start):.300}")
        if isinstance(start, dict):
            missing = [key for key in start if key not in position]
            refuse_if(missing and f"the position lacks {', '.join(missing)}")

    def state(self, position: Any, source: str, show: bool) -> str:
        """Return the answer for the position that the function `source` returned."""
        if position is None:
            fail(f"{source} returned None, but it must return the position")
        text, copy = round_trip(position, source)
        fields = self.status(copy)
        if copy != position:
            fail("a function changed the position that it was given, which only play may do")
        self.current, self.spare = f'{{"position":{text}}}', copy
        if self.gives_position:
            fields += f',"position":{text}'
        if show and (shown := self.shown()):
            fields += f',"show":{to_json(shown)}'
        return f'{{"type":"state",{fields}}}'

    def shown(self) -> Json:
        shown = {}
        for field, function in (("text", "show"), ("svg", "show_svg")):
            if hasattr(self.rules, function):
                shown[field] = getattr(self.rules, function)(self.position())
                if not isinstance(shown[field], str):
                    fail(f"{function} must return a string, not {shown[field]!r:.300}")
        return shown

    def moves_text(self, moves: list[Any]) -> str:
        """Return the moves as JSON. Short lists come up again and again, so their text is kept."""
        try:
            key = marshal.dumps(moves, 2)
        except ValueError:
            return round_trip(moves, "legal_moves")[0]
        text = self.move_lists.get(key)
        if text is None:
            text = round_trip(moves, "legal_moves")[0]
            if len(key) < 500 and len(self.move_lists) < 5000:
                self.move_lists[key] = text
        return text


def split_result(result: Any) -> tuple[Any, str | None]:
    """A result may come with a sentence on why."""
    if isinstance(result, (tuple, list)) and len(result) == 2 and isinstance(result[1], str):
        return result[0], result[1]
    return result, None


def ending(scores: object, detail: str | None) -> str:
    return f'"scores":{to_json(scores)},"detail":{to_json(detail or "")}'


class BoardGame(Game):
    functions = ("start", "legal_moves", "play", "result")
    SCORES = {1: [1, 0], -1: [0, 1], 0: [0.5, 0.5]}

    def allowed_seats(self) -> list[int]:
        return [2]

    def check_options(self) -> object:
        return self.rules.check_options(self.options)

    def describe(self) -> Json:
        return {**super().describe(), "board": True, "open": True}

    def start(self) -> Any:
        return self.rules.start(dict(self.options))

    def play(self, position: Any, moves: list[Json]) -> Any:
        return self.rules.play(position, moves[0]["move"])

    def check_shape(self, position: Any, start: Any) -> None:
        super().check_shape(position, start)
        board, rows, cols = position["board"], len(start["board"]), len(start["board"][0])
        if type(board) is not list or [type(row) is list and len(row) for row in board] != [cols] * rows:
            raise Refusal(f"with these options, the board must have {rows} rows of {cols} cells")
        if not all(is_number(cell) and cell in range(-128, 128) for row in board for cell in row):
            raise Refusal("each cell must be a whole number from -128 to 127")
        if not is_number(position["player"]) or position["player"] not in (1, -1):
            raise Refusal("the player must be 1 or -1")
        position.update(board=[[int(cell) for cell in row] for row in board], player=int(position["player"]))

    def status(self, position: Any) -> str:
        if type(position) is not dict or "board" not in position or position.get("player") not in (1, -1):
            fail(f'a position must be a dict with a "board" and a "player" of 1 or -1: {position!r:.300}')
        result = self.rules.result(position)
        if result is not None:
            winner, detail = split_result(result)
            if type(winner) is not int or winner not in self.SCORES:
                fail(f"result must return None, the winner (1 or -1), or 0 for a draw, not {result!r}")
            return ending(self.SCORES[winner], detail)
        moves = self.rules.legal_moves(position)
        if type(moves) is not list or not moves:
            fail(
                f"result says that the game goes on, so legal_moves must return a list of moves, not "
                f"{moves!r:.300}. For a player who must pass, return [[]]. The position: {position}"
            )
        if not isinstance(moves[0], (list, tuple)):
            fail(f"each move from legal_moves must be a list, as in [[0], [1]]. It returned {moves!r:.300}")
        seat = 0 if position["player"] == 1 else 1
        return f'"ask":[{{"seat":{seat},"legal":{self.moves_text(moves)}}}]'


class GeneralGame(Game):
    functions = ("SEATS", "start", "to_move", "play", "result")

    def __init__(self, rules: Any, given: Json, seats: int | None) -> None:
        super().__init__(rules, given, seats)
        self.secrets, self.chance = getattr(rules, "SECRETS", True), getattr(rules, "CHANCE", True)
        self.gives_position = not self.secrets and not self.chance
        self.random = random.Random(0) if self.chance else NoChance()
        if self.secrets and not hasattr(rules, "view"):
            fail("a game must define view, unless it says SECRETS = False")
        if hasattr(rules, "legal_moves") == hasattr(rules, "check_move"):
            fail("a general game must define either legal_moves or check_move, and not both")
        if (getattr(rules, "RANK_BY", "") == "score" or self.seats == 1) and not hasattr(rules, "MIN_SCORE"):
            fail("a game that is ranked by score, or has one seat, must define MIN_SCORE")

    def allowed_seats(self) -> list[int]:
        seats = self.rules.SEATS
        allowed = list(seats) if isinstance(seats, (list, tuple, range)) else [seats]
        if not allowed or not all(type(count) is int and 1 <= count <= 16 for count in allowed):
            fail(f"SEATS must be a number from 1 to 16, or a list of such numbers, not {seats!r}")
        return allowed

    def check_options(self) -> object:
        return self.rules.check_options(self.options, self.seats)

    def describe(self) -> Json:
        return {**super().describe(), "open": not self.secrets}

    def new(self, message: Json) -> str:
        if self.chance:
            self.random.seed(message["seed"])
            # A game that uses the module `random` by mistake then still repeats.
            random.seed(self.random.getrandbits(64))
        return super().new(message)

    def start(self) -> Any:
        return self.rules.start(dict(self.options), self.seats, self.random)

    def play(self, position: Any, moves: list[Json]) -> Any:
        by_seat = dict(sorted((move["seat"], move["move"]) for move in moves))
        if hasattr(self.rules, "check_move"):
            for seat, move in by_seat.items():
                copy = marshal.loads(marshal.dumps(position))
                if move is not None and (reason := self.rules.check_move(copy, seat, move)):
                    raise IllegalMove(seat, sentence(reason))
        return self.rules.play(position, by_seat, self.random)

    def status(self, position: Any) -> str:
        result = self.rules.result(position)
        if result is not None:
            scores, detail = split_result(result)
            one_each = isinstance(scores, (list, tuple)) and len(scores) == self.seats
            if not one_each or not all(map(is_number, scores)):
                fail(f"result must return None or a list of {self.seats} finite numbers, not {result!r}")
            return ending(scores, detail)
        seats = self.rules.to_move(position)
        known = type(seats) is list and all(type(seat) is int and 0 <= seat < self.seats for seat in seats)
        if not known or not seats or len(set(seats)) < len(seats):
            fail(
                f"result says that the game goes on, so to_move must return a list of one or more different "
                f"seats from 0 to {self.seats - 1}, not {seats!r}"
            )
        return f'"ask":[{",".join(self.question(position, seat) for seat in sorted(seats))}]'

    def question(self, position: Any, seat: int) -> str:
        view = encode(self.rules.view(position, seat) if hasattr(self.rules, "view") else position, "view")
        if not hasattr(self.rules, "legal_moves"):
            return f'{{"seat":{seat},"view":{view}}}'
        moves = self.rules.legal_moves(position, seat)
        if type(moves) is not list or not moves or None in moves:
            fail(
                f"seat {seat} is to move, so legal_moves must return a list of one or more moves, "
                f"none of which is None, not {moves!r:.300}"
            )
        return f'{{"seat":{seat},"view":{view},"legal":{self.moves_text(moves)}}}'


def set_up(rules: Any, message: Json) -> Game:
    refuse_if(message.get("protocol", 1) != 1 and "wire.py speaks only version 1 of the games' protocol")
    for name in filter(str.isupper, dir(rules)):
        meant = OPTIONAL_CONSTANTS.get(name.replace("_", "").rstrip("S"), name)
        if not hasattr(rules, meant):
            fail(f"did you mean {meant}, where you wrote {name}? If not, give {name} another name")
    kind = getattr(rules, "KIND", None)
    if kind not in ("board", "general"):
        fail('KIND must be "board" or "general"')
    make = BoardGame if kind == "board" else GeneralGame
    return make(rules, message.get("options") or {}, message.get("seats"))


def serve(rules: Any, to_referee: TextIO) -> None:
    """Answer each line until the referee closes stdin."""
    game: Any = None
    unfinished = b""
    while chunk := os.read(0, 1 << 16):
        lines, _, unfinished = (unfinished + chunk).rpartition(b"\n")
        # The solver sends many lines at once. Their answers go out together, unless they are slow.
        send_by = time.monotonic() + LONGEST_HOLD_SECONDS
        for line in filter(None, lines.decode().split("\n")):
            message = read_json(line)[0]
            try:
                if message["type"] == "step":
                    answer = game.step(message)
                elif message["type"] == "new":
                    answer = game.new(message)
                elif message["type"] == "setup":
                    game = set_up(rules, message)
                    answer = encode(game.describe(), "a constant")
                else:
                    raise Refusal(f"wire.py does not know the message {message['type']!r}")
            except Refusal as refusal:
                answer = to_json({"type": "error", "detail": str(refusal)})
            except IllegalMove as illegal:
                answer = to_json({"type": "illegal", "seat": illegal.args[0], "detail": illegal.args[1]})
            to_referee.write(answer + "\n")
            if time.monotonic() > send_by:
                to_referee.flush()
                send_by = time.monotonic() + LONGEST_HOLD_SECONDS
        to_referee.flush()


def explain(error: Exception) -> str:
    """Return the traceback from where it enters the rules, with short file names."""
    report = traceback.TracebackException.from_exception(error)
    own = [call for call in report.stack if call.filename != __file__ and "importlib" not in call.filename]
    if own or isinstance(error, SyntaxError):
        report.stack[:] = own
    text = "".join(report.format()).replace(f"{Path(__file__).parent}{os.sep}", "")
    if isinstance(error, FileNotFoundError):
        text += "The game runs in a copy of its folder, which has only the `files` that game.toml names."
    return text.rstrip()


def main() -> None:
    # Any other text on stdout would stop the run, so print() is sent to stderr.
    to_referee = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    sys.dont_write_bytecode = True
    # Leaving this block sends what was answered before a failure, so the referee knows which line failed.
    with to_referee:
        try:
            serve(importlib.import_module("game"), to_referee)
        except Exception as error:
            sys.exit(explain(error))


if __name__ == "__main__":
    main()
