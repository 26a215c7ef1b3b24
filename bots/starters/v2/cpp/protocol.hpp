// Talks to the referee. You should not need to change this file.
#pragma once

#include <unistd.h>

#include <cstdint>
#include <cstdio>
#include <exception>
#include <iostream>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "json.hpp"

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
    const Json &options;                   // the options that the game was given, as an object
    int seats;                             // the number of seats
    int seat;                              // yours, counted from 0
    const Json &view;                      // what the game lets you see
    const std::vector<Json> &legal;        // the moves that you may make; empty if the game lists none
    const Json &position;                  // the whole state; null if the game does not give it
    std::optional<std::int64_t> budget_ms; // the CPU time for this move, if there is a clock
    Random random;                         // random() is in [0, 1); the same seed gives the same ones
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

// Plays games until the referee closes stdin, each with a new Strategy. Returns the exit code.
template <class Strategy> int play() try {
    // Any other text on stdout would forfeit the game, so it is sent to stderr.
    const int referee = dup(STDOUT_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    const auto send = [referee](const Json &reply) { dprintf(referee, "%s\n", reply.dump().c_str()); };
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
            strategy.reset(); // first, so that two games never hold memory together
            strategy = std::make_unique<Strategy>();
            send(Json::object({{"type", "ready"}, {"protocol", 2}, {"reuse", true}}));
        } else if (message["type"] == "turn" && strategy) {
            Turn turn = read_turn(start, message);
            const Json move = strategy->choose_move(turn);
            send(move.is_null() ? Json::object({{"type", "resign"}})
                                : Json::object({{"type", "move"}, {"move", move}}));
        }
    }
    return 0;
} catch (const std::exception &error) {
    std::cerr << "uncaught exception: " << error.what() << '\n';
    return 1;
}

} // namespace referee
