/* What protocol.c and strategy.c know of each other. */
#ifndef PROTOCOL_H
#define PROTOCOL_H

#include <stdint.h>

/* [row, col] in the two main games: parts[0] and parts[1]. A pass has length 0. */
typedef struct {
    int length;
    int parts[4];
} Move;

/* What a bot knows when it is to move. The pointers are good until choose_move returns. */
typedef struct {
    const char *game; /* "chain-reaction", "domineering", ... */
    int rows, cols;
    int *board;  /* board[row * cols + col]: 0 is empty, and otherwise the sign is the owner */
    int player;  /* you: 1 or -1 */
    Move *legal; /* the moves that you may make */
    int legal_count;
    double budget_ms; /* the CPU time that this move may take; INFINITY without a clock */
    uint64_t random_state;
    struct Info *info;
} Turn;

/* A number in [0, 1). The same seed gives the same ones. */
double next_random(Turn *turn);

/* The budget, less the CPU time that the whole bot has used since its previous answer. */
double time_left_ms(const Turn *turn);

/* These note a number or a text (in UTF-8) about this move, for the log and the replay. */
void set_info_number(Turn *turn, const char *name, double number);
void set_info_text(Turn *turn, const char *name, const char *text);

/* These three are yours, in strategy.c. */
const char *decline(const char *game, int rows, int cols);
void new_game(void);
Move choose_move(Turn *turn);

#endif
