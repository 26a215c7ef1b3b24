// Your bot. Change choose_move, then try it in this folder: referee test suite.toml
// std::cout is safe: its text goes to stderr, which `referee play --show-stderr` shows.
#include "protocol.hpp"

using referee::Json;

// Each game gets a new Strategy, so keep what you want to remember in its members.
struct Strategy {
    // Returns your move, or Json() to resign. The game's rules say what its views and moves look like.
    // Read a view as in turn.view["hand"][0].as_int(). json.hpp shows how to build a move, and
    // protocol.hpp explains the rest of a Turn.
    Json choose_move(referee::Turn &turn) {
        if (turn.legal.empty()) {
            std::cout << "This game lists no legal moves, so you must write a move in strategy.cpp.\n";
            return Json();
        }
        const auto count = static_cast<double>(turn.legal.size());
        return turn.legal[static_cast<std::size_t>(turn.random() * count)];
    }
};

int main() {
    return referee::play<Strategy>();
}
