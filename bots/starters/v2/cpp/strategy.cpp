// Your bot. Change choose_move, and then try it in one of two ways:
// - On a competition's site, upload the whole folder and play a practice game.
// - If the referee is installed, run this in the folder: referee test suite.toml
//
// std::cout is safe anywhere. The site shows its text beside a practice game, and
// `referee play` shows it if you add --show-stderr.
#include "protocol.hpp"

using referee::Json;

// Each game gets a new Strategy, so keep what you want to remember in its members.
struct Strategy {
    // Returns your move, or Json() to resign. The game's rules say what its views and moves look like.
    // Read a view as in turn.view["hand"][0].as_int(). json.hpp shows how to build a move, and
    // protocol.hpp explains the rest of a Turn.
    // turn.time_left_ms() is how much of the budget is left now, and turn.set_info("depth", 3) notes
    // a number or a text about this move, for the log and the replay.
    Json choose_move(referee::Turn &turn) {
        if (turn.legal.empty()) {
            std::cout << "This game lists no legal moves, so you must write a move in strategy.cpp.\n";
            return Json();
        }
        const auto count = static_cast<double>(turn.legal.size());
        return turn.legal[static_cast<std::size_t>(turn.random() * count)];
    }

    // Returns "" to play this game with these options, or else a text that says why you will not.
    static std::string decline(const std::string & /*game*/, const Json & /*options*/, int /*seats*/) {
        return "";
    }
};

int main() {
    return referee::play<Strategy>();
}
