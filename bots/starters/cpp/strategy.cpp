// Your bot. Change choose_move, then try it in this folder: referee play . @grandpa
// std::cout is safe: its text goes to stderr, which `referee play --show-stderr` shows.
#include "protocol.hpp"

// Each game gets a new Strategy, so keep what you want to remember in its members.
struct Strategy {
    // Returns one of turn.legal. protocol.hpp explains the rest of a Turn.
    referee::Move choose_move(referee::Turn &turn) {
        const auto count = static_cast<double>(turn.legal.size());
        return turn.legal[static_cast<std::size_t>(turn.random() * count)];
    }
};

int main() {
    referee::play<Strategy>();
}
