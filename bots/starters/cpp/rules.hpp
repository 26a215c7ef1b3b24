// The rules of Chain Reaction and Domineering.
// Cells are numbered row by row, as row * cols + col, and a move is the number of its cell.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include "protocol.hpp"

struct Position {
    std::vector<int> cells; // 0 is empty, and otherwise the sign is the owner
    int player;             // who is to move: 1 or -1
    bool wiped_out = false; // whether that player has lost their last orb

    explicit Position(const referee::Turn &turn) : player(turn.player) {
        for (const auto &row : turn.board) {
            cells.insert(cells.end(), row.begin(), row.end());
        }
    }
};

struct Rules {
    bool is_domineering;
    int rows, cols;
    std::vector<std::vector<int>> neighbours; // of each cell

    static bool knows(const std::string &game) { return game == "chain-reaction" || game == "domineering"; }

    explicit Rules(const referee::Turn &turn)
        : is_domineering(turn.game == "domineering"), rows(static_cast<int>(turn.board.size())),
          cols(static_cast<int>(turn.board[0].size())) {
        for (int cell = 0; cell < rows * cols; cell++) {
            auto &around = neighbours.emplace_back();
            if (cell / cols > 0) around.push_back(cell - cols);
            if (cell % cols > 0) around.push_back(cell - 1);
            if (cell % cols < cols - 1) around.push_back(cell + 1);
            if (cell / cols < rows - 1) around.push_back(cell + cols);
        }
    }

    // The number of orbs at which a cell overflows.
    int capacity(int cell) const { return static_cast<int>(neighbours[cell].size()); }

    // The moves in the referee's order. A player who has none has lost.
    std::vector<int> legal_moves(const Position &position) const {
        std::vector<int> moves;
        for (int cell = 0; cell < rows * cols && !position.wiped_out; cell++) {
            if (is_domineering ? domino_fits(position, cell) : position.cells[cell] * position.player >= 0) {
                moves.push_back(cell);
            }
        }
        return moves;
    }

    // The position after a legal move.
    Position after(Position position, int move) const {
        if (is_domineering) {
            position.cells[move] = position.cells[other_end(position.player, move)] = position.player;
        } else {
            position.wiped_out = add_orb(position.cells, position.player, move);
        }
        position.player = -position.player;
        return position;
    }

  private:
    // Player 1 lays dominoes upright, and player -1 lays them flat.
    int other_end(int player, int cell) const { return player == 1 ? cell + cols : cell + 1; }

    bool domino_fits(const Position &position, int cell) const {
        const bool is_inside = position.player == 1 ? cell / cols < rows - 1 : cell % cols < cols - 1;
        return is_inside && position.cells[cell] == 0 && position.cells[other_end(position.player, cell)] == 0;
    }

    // Changes the cells, and returns whether the move takes the opponent's last orb.
    bool add_orb(std::vector<int> &cells, int player, int move) const {
        cells[move] += player;
        if (std::abs(cells[move]) < capacity(move)) {
            return false;
        }
        // Each round is one wave, in which all full cells overflow together.
        for (std::vector<int> full = {move}; !full.empty();) {
            for (const int cell : full) {
                cells[cell] -= player * capacity(cell);
                for (const int next : neighbours[cell]) {
                    cells[next] = player * (std::abs(cells[next]) + 1);
                }
            }
            if (std::none_of(cells.begin(), cells.end(), [player](int orbs) { return orbs * player < 0; })) {
                return true;
            }
            full.clear();
            for (int cell = 0; cell < rows * cols; cell++) {
                if (std::abs(cells[cell]) >= capacity(cell)) {
                    full.push_back(cell);
                }
            }
        }
        return false;
    }
};
