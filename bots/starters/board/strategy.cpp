// Your bot. Change choose_move, and then try it in one of two ways:
// - On a competition's site, upload the whole folder and play a practice game.
// - If the referee is installed, run this in the folder: referee test suite.toml
//
// std::cout is safe anywhere. The site shows its text beside a practice game, and
// `referee play` shows it if you add --show-stderr.
#include "protocol.hpp"

// Each game gets a new Strategy, so keep what you want to remember in its members.
struct Strategy {
    // Returns one of turn.legal. protocol.hpp explains the rest of a Turn.
    // turn.time_left_ms() is how much of the budget is left now, and turn.set_info("depth", 3) notes
    // a number or a text about this move, for the log and the replay.
    referee::Move choose_move(referee::Turn &turn) {
        const auto count = static_cast<double>(turn.legal.size());
        return turn.legal[static_cast<std::size_t>(turn.random() * count)];
    }

    // Returns "" to play this game on this board, or else a text that says why you will not.
    static std::string decline(const std::string & /*game*/, int /*rows*/, int /*cols*/) {
        return "";
    }
};

int main() {
    referee::play<Strategy>();
}
