/* Your bot. Change choose_move, and then try it in one of two ways:
 * - On a competition's site, upload the whole folder and play a practice game.
 * - If the referee is installed, run this in the folder: referee play . @grandpa
 *
 * printf is safe anywhere. The site shows its text beside a practice game, and
 * `referee play` shows it if you add --show-stderr. */
#include "protocol.h"

#include <stddef.h>

/* Keep what you want to remember in here. One process plays many games, and other globals live on. */
static struct State {
    int moves_made;
} state;

void new_game(void) {
    state = (struct State){0};
}

/* Returns one of turn->legal. protocol.h explains the rest of a Turn.
 * time_left_ms(turn) is how much of the budget is left now. set_info_number(turn, "depth", 3) and
 * set_info_text note something about this move, for the log and the replay. */
Move choose_move(Turn *turn) {
    state.moves_made++;
    return turn->legal[(int)(next_random(turn) * turn->legal_count)];
}

/* Returns NULL to play this game on this board, or else a text that says why you will not. */
const char *decline(const char *game, int rows, int cols) {
    (void)game, (void)rows, (void)cols; /* This tells the compiler that they may go unused. */
    return NULL;
}
