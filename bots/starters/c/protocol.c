/* Talks to the referee. You should not need to change this file. */
#define _POSIX_C_SOURCE 200809L
#include "protocol.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* SplitMix64: the numbers that the referee would send, without asking for them. */
double next_random(Turn *turn) {
    uint64_t z = turn->random_state += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return (double)((z ^ (z >> 31)) >> 11) * 0x1p-53;
}

static void *checked(void *pointer) {
    if (!pointer) {
        perror("bot");
        exit(EXIT_FAILURE);
    }
    return pointer;
}

/* Whether the JSON text begins with the string `word`. */
static bool is_string(const char *json, const char *word) {
    size_t length = strlen(word);
    return json[0] == '"' && strncmp(json + 1, word, length) == 0 && json[length + 1] == '"';
}

/* Where the value of the object's own field `name` begins; "" if there is none. */
static const char *field(const char *object, const char *name) {
    int depth = 0;
    bool quoted = false, wanted = false;
    for (const char *at = object; *at; at++) {
        if (quoted) {
            quoted = *at != '"';
            at += *at == '\\' && at[1];
        } else if (*at == '"') {
            quoted = true;
            wanted = depth == 1 && is_string(at, name);
        } else if (*at == ':' && wanted) {
            return at + 1 + strspn(at + 1, " \t\r");
        } else {
            depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
        }
    }
    return "";
}

/* Reads an array of equally long arrays of integers into one block, which the caller frees. */
static int *matrix(const char *json, int *rows, int *cols) {
    int *values = checked(calloc(strlen(json) + 1, sizeof *values));
    int count = 0, depth = 0;
    *rows = 0;
    while (*json) {
        if (*json == '-' || isdigit((unsigned char)*json)) {
            values[count++] = (int)strtol(json, NULL, 10);
            json += strspn(json, "-0123456789");
            continue;
        }
        *rows += *json == '[' && depth == 1;
        depth += (*json == '[') - (*json == ']');
        if (depth == 0) {
            break;
        }
        json++;
    }
    *cols = *rows ? count / *rows : 0;
    return values;
}

/* Reads an array of moves, which may differ in length, into a list that the caller frees. */
static Move *moves(const char *json, int *count) {
    /* A move takes at least two characters. */
    Move *list = checked(calloc(strlen(json) / 2 + 1, sizeof *list));
    int depth = 0;
    *count = 0;
    while (*json) {
        if (*json == '-' || isdigit((unsigned char)*json)) {
            Move *move = &list[*count];
            if (move->length < 4) {
                move->parts[move->length++] = (int)strtol(json, NULL, 10);
            }
            json += strspn(json, "-0123456789");
            continue;
        }
        *count += *json == ']' && depth == 2;
        depth += (*json == '[') - (*json == ']');
        if (depth == 0) {
            break;
        }
        json++;
    }
    return list;
}

static void answer_turn(FILE *referee, const char *line, const char *game) {
    const char *budget = field(line, "budget_ms");
    Turn turn = {
        .game = game,
        .player = (int)strtol(field(line, "player"), NULL, 10),
        .budget_ms = isdigit((unsigned char)*budget) ? strtod(budget, NULL) : INFINITY,
        .random_state = strtoull(field(line, "seed"), NULL, 10),
    };
    turn.board = matrix(field(line, "board"), &turn.rows, &turn.cols);
    turn.legal = moves(field(line, "legal"), &turn.legal_count);
    Move move = choose_move(&turn);
    fputs("{\"type\":\"move\",\"move\":[", referee);
    for (int part = 0; part < move.length; part++) {
        fprintf(referee, "%s%d", part ? "," : "", move.parts[part]);
    }
    fputs("]}\n", referee);
    free(turn.board);
    free(turn.legal);
}

int main(void) {
    /* Any other text on stdout would forfeit the game, so printf is sent to stderr. */
    FILE *referee = checked(fdopen(dup(STDOUT_FILENO), "w"));
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setvbuf(stdout, NULL, _IONBF, 0);

    char *line = NULL, *game = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) >= 0) {
        const char *type = field(line, "type");
        if (is_string(type, "start")) {
            const char *name = field(line, "game");
            name += *name == '"';
            free(game);
            game = checked(strndup(name, strcspn(name, "\"")));
            new_game();
            fputs("{\"type\":\"ready\",\"reuse\":true}\n", referee);
        } else if (is_string(type, "turn")) {
            answer_turn(referee, line, game);
        }
        fflush(referee);
    }
    free(line);
    free(game);
    return EXIT_SUCCESS;
}
