/* Your bot. Change choose_move, then try it in this folder: referee play . @grandpa
 * printf is safe: its text goes to stderr, which `referee play --show-stderr` shows. */
#include "protocol.h"

/* Keep what you want to remember in here. One process plays many games, and other globals live on. */
static struct State {
    int moves_made;
} state;

void new_game(void) {
    state = (struct State){0};
}

/* Returns one of turn->legal. protocol.h explains the rest of a Turn. */
Move choose_move(Turn *turn) {
    state.moves_made++;
    return turn->legal[(int)(next_random(turn) * turn->legal_count)];
}
