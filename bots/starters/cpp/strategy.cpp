// Your bot. Change choose_move, and then try it in one of two ways:
// - On a competition's site, upload the whole folder and play a practice game.
// - If the referee is installed, run this in the folder: referee play . @grandpa
//
// std::cout is safe anywhere. The site shows its text beside a practice game, and
// `referee play` shows it if you add --show-stderr.
#include "protocol.hpp"
#include "search.hpp"

// Change false to true, and the bot looks several moves ahead with search.hpp.
constexpr bool USE_SEARCH = false;

// Each game gets a new Strategy, so keep what you want to remember in its members.
struct Strategy {
    // Returns one of turn.legal. protocol.hpp explains the rest of a Turn.
    // turn.time_left_ms() is how much of the budget is left now, and turn.set_info("depth", 3) notes
    // a number or a text about this move, for the log and the replay.
    referee::Move choose_move(referee::Turn &turn) {
        if (USE_SEARCH) {
            return Search(turn).best_move();
        }
        const auto count = static_cast<double>(turn.legal.size());
        return turn.legal[static_cast<std::size_t>(turn.random() * count)];
    }

    // Returns "" to play this game on this board, or else a text that says why you will not.
    static std::string decline(const std::string &game, int /*rows*/, int /*cols*/) {
        if (USE_SEARCH && !Rules::knows(game)) {
            return "its search knows only Chain Reaction and Domineering";
        }
        return "";
    }
};

int main() {
    referee::play<Strategy>();
}
