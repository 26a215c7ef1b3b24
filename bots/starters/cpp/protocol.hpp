// Talks to the referee. You should not need to change this file.
#pragma once

#include <unistd.h>

#include <charconv>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace referee {

using Move = std::vector<int>; // {row, col} in the two main games
using Board = std::vector<std::vector<int>>;

// SplitMix64: the numbers that the referee would send, without asking for them.
struct Random {
    std::uint64_t state;

    double operator()() {
        state += 0x9e3779b97f4a7c15;
        auto z = (state ^ (state >> 30)) * 0xbf58476d1ce4e5b9;
        z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
        return static_cast<double>((z ^ (z >> 31)) >> 11) * 0x1p-53;
    }
};

// What a bot knows when it is to move.
struct Turn {
    std::string game;                      // "chain-reaction", "domineering", ...
    Board board;                           // board[row][col]: 0 is empty, or the sign is the owner
    int player;                            // you: 1 or -1
    std::vector<Move> legal;               // the moves that you may make
    std::optional<std::int64_t> budget_ms; // the CPU time for this move, if there is a clock
    Random random;                         // random() is in [0, 1); the same seed gives the same ones
};

namespace json {

// The string with which the text begins, or nothing if it begins otherwise.
inline std::string_view text(std::string_view json) {
    return json.substr(0, 1) == "\"" ? json.substr(1, json.find('"', 1) - 1) : std::string_view();
}

// The text from the value of the object's own field `name` on; empty if there is none.
inline std::string_view field(std::string_view object, std::string_view name) {
    int depth = 0;
    bool quoted = false, wanted = false, found = false;
    for (std::size_t at = 0; at < object.size(); at++) {
        const char c = object[at];
        if (found && c > ' ') {
            return object.substr(at);
        }
        if (quoted) {
            quoted = c != '"';
            at += c == '\\' ? 1 : 0;
        } else if (c == '"') {
            quoted = true;
            wanted = depth == 1 && text(object.substr(at)) == name;
        } else if (c == ':') {
            found = wanted;
        } else if (c == '{' || c == '[') {
            depth++;
        } else if (c == '}' || c == ']') {
            depth--;
        }
    }
    return {};
}

// The integer with which the text begins, if any.
template <class Integer> std::optional<Integer> number(std::string_view json) {
    Integer value{};
    const auto read = std::from_chars(json.data(), json.data() + json.size(), value);
    return read.ec == std::errc() ? std::optional(value) : std::nullopt;
}

// The array of arrays of integers with which the text begins.
inline Board matrix(std::string_view json) {
    Board rows;
    int depth = 0;
    for (std::size_t at = 0; at < json.size(); at++) {
        if (json[at] == '[' && ++depth == 2) {
            rows.emplace_back();
        } else if (json[at] == ']' && --depth == 0) {
            break;
        } else if (const auto value = number<int>(json.substr(at)); value && depth == 2) {
            rows.back().push_back(*value);
            at = json.find_first_of(",]", at) - 1;
        }
    }
    return rows;
}

} // namespace json

// Plays games until the referee closes stdin, each with a new Strategy.
template <class Strategy> void play() {
    // Any other text on stdout would forfeit the game, so it is sent to stderr.
    const int referee = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    std::setvbuf(stdout, nullptr, _IONBF, 0);

    std::unique_ptr<Strategy> strategy;
    std::string game;
    for (std::string line; std::getline(std::cin, line);) {
        const auto type = json::text(json::field(line, "type"));
        if (type == "start") {
            game = json::text(json::field(line, "game"));
            strategy.reset(); // first, so that two games never hold memory together
            strategy = std::make_unique<Strategy>();
            dprintf(referee, "%s\n", R"({"type":"ready","reuse":true})");
        } else if (type == "turn" && strategy) {
            Turn turn{game,
                      json::matrix(json::field(line, "board")),
                      json::number<int>(json::field(line, "player")).value_or(0),
                      json::matrix(json::field(line, "legal")),
                      json::number<std::int64_t>(json::field(line, "budget_ms")),
                      {json::number<std::uint64_t>(json::field(line, "seed")).value_or(0)}};
            std::string parts;
            for (const int part : strategy->choose_move(turn)) {
                parts += (parts.empty() ? "" : ",") + std::to_string(part);
            }
            dprintf(referee, "{\"type\":\"move\",\"move\":[%s]}\n", parts.c_str());
        }
    }
}

} // namespace referee
