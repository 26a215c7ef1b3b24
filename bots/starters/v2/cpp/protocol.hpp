// Talks to the referee. You should not need to change this file.
#pragma once

#include <cmath>
#include <cstdint>
#include <exception>
#include <iostream>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "json.hpp"
#include "process.hpp"

namespace referee {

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

// What a bot knows when it is to move. The references are good until choose_move returns.
struct Turn {
    const std::string &game;               // the name of the game
    const Json &options;                   // an object with the options that the user set
    int seats;                             // the number of seats
    int seat;                              // yours, counted from 0
    const Json &view;                      // what the game lets you see
    const std::vector<Json> &legal;        // the moves that you may make; empty if the game lists none
    const Json &position;                  // the whole state; null in a game with chance or secrets
    std::optional<std::int64_t> budget_ms; // the CPU time for this move, if there is a clock
    Random random;                         // random() is in [0, 1); the same seed gives the same ones
    std::map<std::string, Json> info = {}; // what set_info has noted

    // The budget, less the CPU time that the whole bot has used since its previous answer.
    double time_left_ms() const {
        const double used_ms = process::cpu_ms() - process::answered_at_ms;
        return budget_ms ? static_cast<double>(*budget_ms) - used_ms : HUGE_VAL;
    }

    // Notes a number or a text (in UTF-8) about this move, for the log and the replay.
    void set_info(const std::string &name, const Json &value) { info[name] = value; }
};

inline Turn read_turn(const Json &start, const Json &message) {
    const Json &budget = message["budget_ms"];
    return {start["game"].as_string(),
            start["options"],
            static_cast<int>(start["seats"].as_int()),
            static_cast<int>(message["seat"].as_int()),
            message["view"],
            message["legal"].items(),
            message["position"],
            budget.is_null() ? std::nullopt : std::optional(budget.as_int()),
            {static_cast<std::uint64_t>(message["seed"].as_int())}};
}

inline Json answer(const Json &move, const Turn &turn) {
    if (move.is_null()) {
        return Json::object({{"type", "resign"}});
    }
    if (turn.info.empty()) {
        return Json::object({{"type", "move"}, {"move", move}});
    }
    const Json info = Json::object({turn.info.begin(), turn.info.end()});
    return Json::object({{"type", "move"}, {"move", move}, {"info", info}});
}

// Plays games until the referee closes stdin, each with a new Strategy. Returns the exit code.
template <class Strategy> int play() try {
    const auto send = [](const Json &reply) { process::send(reply.dump()); };
    const Json wrong_protocol = "this bot speaks only protocol 2, and board games use protocol 1; "
                                "name its own game with --game";

    std::unique_ptr<Strategy> strategy;
    Json start;
    for (std::string line; std::getline(std::cin >> std::ws, line);) {
        const Json message = Json::parse(line);
        if (message["type"] == "start" && message["protocol"] != 2) {
            send(Json::object({{"type", "unsupported"}, {"detail", wrong_protocol}}));
        } else if (message["type"] == "start") {
            start = message;
            const int seats = static_cast<int>(start["seats"].as_int());
            const std::string reason = Strategy::decline(start["game"].as_string(), start["options"], seats);
            if (!reason.empty()) {
                send(Json::object({{"type", "unsupported"}, {"detail", reason}}));
                continue;
            }
            strategy.reset(); // first, so that two games never hold memory together
            strategy = std::make_unique<Strategy>();
            send(Json::object({{"type", "ready"}, {"protocol", 2}, {"reuse", true}}));
        } else if (message["type"] == "turn" && strategy) {
            Turn turn = read_turn(start, message);
            send(answer(strategy->choose_move(turn), turn));
        }
    }
    return 0;
} catch (const std::exception &error) {
    std::cerr << "uncaught exception: " << error.what() << '\n';
    return 1;
}

} // namespace referee
