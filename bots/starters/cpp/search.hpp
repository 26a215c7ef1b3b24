// An alpha-beta search. It looks one move ahead, then two, and so on, while it has time.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "evaluation.hpp"
#include "protocol.hpp"
#include "rules.hpp"

// The search goes no deeper than this. If it has the time to get there, its games can be repeated.
inline const double DEPTH = std::round(setting("DEPTH", 100));
// A certain win has this value inside the search, and is reported as WIN.
constexpr double CERTAIN = std::numeric_limits<double>::infinity();
constexpr double WIN = 1'000'000;

// The search for one move.
class Search {
  public:
    // Half of the time stays unused. That is a safety margin, and credit for later moves.
    explicit Search(referee::Turn &turn) : turn(turn), rules(turn), reserve_ms(turn.time_left_ms() / 2) {}

    // Returns the best move that the search finds, and reports on the search in the move's info.
    referee::Move best_move() {
        const Position position(turn);
        std::vector<int> moves = rules.legal_moves(position);
        int depth = 0;
        double score = evaluate(rules, position);
        while (depth < DEPTH && std::isfinite(score)) {
            const double value = move_best_to_front(position, moves, depth + 1);
            if (out_of_time) {
                break;
            }
            depth++;
            score = value;
        }
        turn.set_info("depth", depth);
        turn.set_info("nodes", static_cast<double>(nodes));
        turn.set_info("score", std::clamp(score, -WIN, WIN));
        if (std::isinf(score)) {
            turn.set_info("proven", score > 0 ? "win" : "lose");
        }
        return {moves[0] / rules.cols, moves[0] % rules.cols};
    }

  private:
    referee::Turn &turn;
    Rules rules;
    double reserve_ms;
    long nodes = 0;
    bool out_of_time = false;

    // Returns the best move's value. The best move so far goes first, so even an unfinished round
    // can only improve on it.
    double move_best_to_front(const Position &position, std::vector<int> &moves, int depth) {
        double alpha = -CERTAIN;
        for (auto move = moves.begin(); move != moves.end() && alpha < CERTAIN && !out_of_time; ++move) {
            const double value = -negamax(rules.after(position, *move), depth - 1, -CERTAIN, -alpha);
            if (value > alpha && !out_of_time) {
                alpha = value;
                std::rotate(moves.begin(), move, move + 1);
            }
        }
        return alpha;
    }

    // How good the position is for the player to move, looking `depth` moves ahead. That player can
    // get `alpha` elsewhere, and the opponent can hold them to `beta` elsewhere. So only a value
    // between the two needs to be exact. Once the time is up, the value means nothing.
    double negamax(const Position &position, int depth, double alpha, double beta) {
        // Reading the clock costs more than a position on a small board does.
        const int interval = position.cells.size() < 200 ? 16 : 1;
        if (++nodes % interval == 0 && turn.time_left_ms() < reserve_ms) {
            out_of_time = true;
        }
        if (depth == 0) {
            return position.wiped_out ? -CERTAIN : evaluate(rules, position);
        }
        // Without a move the player has lost, and alpha stays as it is.
        for (const int move : rules.legal_moves(position)) {
            // What is good for the opponent is just as bad for the player.
            alpha = std::max(alpha, -negamax(rules.after(position, move), depth - 1, -beta, -alpha));
            if (alpha >= beta || out_of_time) {
                break;
            }
        }
        return alpha;
    }
};
