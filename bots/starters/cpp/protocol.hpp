// Talks to the referee. You should not need to change this file.
#pragma once

#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "process.hpp"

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

inline std::string quote(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text) {
        if (static_cast<unsigned char>(c) < ' ' || c == '"' || c == '\\') {
            char escape[8];
            std::snprintf(escape, sizeof escape, "\\u%04x", static_cast<unsigned char>(c));
            quoted += escape;
        } else {
            quoted += c;
        }
    }
    return quoted + '"';
}

// JSON has no NaN and no infinity, so they become null.
inline std::string spell(double number) {
    char digits[32];
    std::snprintf(digits, sizeof digits, "%.15g", number);
    return std::isfinite(number) ? digits : "null";
}

} // namespace json

// What a bot knows when it is to move.
struct Turn {
    std::string game;                      // "chain-reaction", "domineering", ...
    Board board;                           // board[row][col]: 0 is empty, or the sign is the owner
    int player;                            // you: 1 or -1
    std::vector<Move> legal;               // the moves that you may make
    std::optional<std::int64_t> budget_ms; // the CPU time for this move, if there is a clock
    Random random;                         // random() is in [0, 1); the same seed gives the same ones
    std::map<std::string, std::string> info = {}; // what set_info has noted, as JSON

    // The budget, less the CPU time that the whole bot has used since its previous answer.
    double time_left_ms() const {
        const double used_ms = process::cpu_ms() - process::answered_at_ms;
        return budget_ms ? static_cast<double>(*budget_ms) - used_ms : HUGE_VAL;
    }

    // These note a number or a text (in UTF-8) about this move, for the log and the replay.
    void set_info(const std::string &name, double number) { info[name] = json::spell(number); }
    void set_info(const std::string &name, std::string_view text) { info[name] = json::quote(text); }
};

inline std::string answer(const Move &move, const Turn &turn) {
    std::string parts, info;
    for (const int part : move) {
        parts += (parts.empty() ? "" : ",") + std::to_string(part);
    }
    for (const auto &[name, value] : turn.info) {
        info += (info.empty() ? "" : ",") + json::quote(name) + ":" + value;
    }
    return R"({"type":"move","move":[)" + parts + (info.empty() ? "]}" : R"(],"info":{)" + info + "}}");
}

// Plays games until the referee closes stdin, each with a new Strategy.
template <class Strategy> void play() {
    std::unique_ptr<Strategy> strategy;
    std::string game;
    for (std::string line; std::getline(std::cin, line);) {
        const auto type = json::text(json::field(line, "type"));
        if (type == "start") {
            game = json::text(json::field(line, "game"));
            const int rows = json::number<int>(json::field(line, "rows")).value_or(0);
            const int cols = json::number<int>(json::field(line, "cols")).value_or(0);
            if (const std::string reason = Strategy::decline(game, rows, cols); !reason.empty()) {
                process::send(R"({"type":"unsupported","detail":)" + json::quote(reason) + "}");
                continue;
            }
            strategy.reset(); // first, so that two games never hold memory together
            strategy = std::make_unique<Strategy>();
            process::send(R"({"type":"ready","reuse":true})");
        } else if (type == "turn" && strategy) {
            Turn turn{game,
                      json::matrix(json::field(line, "board")),
                      json::number<int>(json::field(line, "player")).value_or(0),
                      json::matrix(json::field(line, "legal")),
                      json::number<std::int64_t>(json::field(line, "budget_ms")),
                      {json::number<std::uint64_t>(json::field(line, "seed")).value_or(0)}};
            process::send(answer(strategy->choose_move(turn), turn));
        }
    }
}

} // namespace referee
