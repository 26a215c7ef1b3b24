// How good a position is for the player who is to move. search.hpp asks this where it stops looking.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "rules.hpp"

// Reads a number from the environment variable `name`, if that is set.
inline double setting(const char *name, double fallback) {
    const char *text = std::getenv(name);
    if (!text) {
        return fallback;
    }
    char *end = nullptr;
    const double number = std::strtod(text, &end);
    if (end == text || *end != 0) {
        std::fprintf(stderr, "%s is not a number: %s\n", name, text);
        std::exit(EXIT_FAILURE);
    }
    return number;
}

// These weights are first guesses. Find better ones, and add features of your own.
// Chain Reaction:
inline const double ORB = setting("ORB", 1); // an orb
inline const double CORNER = setting("CORNER", 1); // a cell in a corner
inline const double EDGE = setting("EDGE", 1); // a cell on an edge
inline const double PRIMED = setting("PRIMED", 1); // a cell that is one orb short of overflowing
inline const double THREATENED = setting("THREATENED", -1); // an orb next to a primed cell of the other player
// Domineering:
inline const double MOVES = setting("MOVES", 1); // a legal move
inline const double ROOM = setting("ROOM", 1); // a domino that fits if the other player never moves again
inline const double SAFE = setting("SAFE", 1); // a domino that fits whatever the other player does

// The value of player 1's cells, less that of player -1's.
inline double orbs_value(const Rules &rules, const std::vector<int> &cells) {
    double total = 0;
    for (int cell = 0; cell < rules.rows * rules.cols; cell++) {
        if (cells[cell] == 0) {
            continue;
        }
        const int owner = cells[cell] > 0 ? 1 : -1, orbs = std::abs(cells[cell]);
        bool is_threatened = false;
        for (const int next : rules.neighbours[cell]) {
            is_threatened |= cells[next] == -owner * (rules.capacity(next) - 1);
        }
        double value = ORB * orbs;
        if (rules.capacity(cell) == 2) value += CORNER;
        if (rules.capacity(cell) == 3) value += EDGE;
        if (orbs == rules.capacity(cell) - 1) value += PRIMED;
        if (is_threatened) value += THREATENED * orbs;
        total += owner * value;
    }
    return total;
}

// The value for one player, whose dominoes lie along lines: columns for 1, and rows for -1.
inline double dominoes_value(const Rules &rules, const std::vector<int> &cells, int player) {
    const int lines = player == 1 ? rules.cols : rules.rows, length = player == 1 ? rules.rows : rules.cols;
    const int along = player == 1 ? rules.cols : 1, across = player == 1 ? 1 : rules.cols;
    int moves = 0, room = 0, safe = 0;
    for (int line = 0; line < lines; line++) {
        // How many cells in a row are empty, and how many are also out of the other player's reach.
        int empty = 0, sheltered = 0;
        for (int step = 0; step < length; step++) {
            const int cell = line * across + step * along;
            if (cells[cell] != 0) {
                empty = sheltered = 0;
                continue;
            }
            const bool is_open = (line > 0 && cells[cell - across] == 0) ||
                                 (line < lines - 1 && cells[cell + across] == 0);
            empty++;
            sheltered = is_open ? 0 : sheltered + 1;
            if (empty >= 2) moves++;
            if (empty % 2 == 0) room++;
            if (sheltered > 0 && sheltered % 2 == 0) safe++;
        }
    }
    return MOVES * moves + ROOM * room + SAFE * safe;
}

// What the player to move has, less what the opponent has. Higher is better.
inline double evaluate(const Rules &rules, const Position &position) {
    if (rules.is_domineering) {
        return dominoes_value(rules, position.cells, position.player) -
               dominoes_value(rules, position.cells, -position.player);
    }
    return position.player * orbs_value(rules, position.cells);
}
