/* Talks to the referee. You should not need to change this file. */
#define _POSIX_C_SOURCE 200809L
#include "protocol.h"

#include <ctype.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* One field of a move's info: a text, or else a number. */
struct Info {
    char *name, *text;
    double number;
    struct Info *next;
};

static FILE *referee;
/* The CPU time from which the next move is charged. */
static double answered_at_ms;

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

/* Any other text on stdout would forfeit the game, so printf is sent to stderr. This runs before
 * main, and before any constructor of yours. */
__attribute__((constructor(101))) static void take_stdout(void) {
    referee = checked(fdopen(dup(STDOUT_FILENO), "w"));
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setvbuf(stdout, NULL, _IONBF, 0);
}

static double usage_ms(int who) {
    struct rusage usage;
    getrusage(who, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
}

/* The CPU time of all threads, and of the child processes that have been waited for. */
static double cpu_ms(void) {
    return usage_ms(RUSAGE_SELF) + usage_ms(RUSAGE_CHILDREN);
}

double time_left_ms(const Turn *turn) {
    return turn->budget_ms - (cpu_ms() - answered_at_ms);
}

/* The field of that name, which is added if it is new, without its old text. */
static struct Info *info_field(Turn *turn, const char *name) {
    struct Info **place = &turn->info;
    while (*place && strcmp((*place)->name, name) != 0) {
        place = &(*place)->next;
    }
    if (!*place) {
        *place = checked(calloc(1, sizeof **place));
        (*place)->name = checked(strdup(name));
    }
    free((*place)->text);
    (*place)->text = NULL;
    return *place;
}

void set_info_number(Turn *turn, const char *name, double number) {
    info_field(turn, name)->number = number;
}

void set_info_text(Turn *turn, const char *name, const char *text) {
    info_field(turn, name)->text = checked(strdup(text));
}

static void write_text(const char *text) {
    fputc('"', referee);
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        fprintf(referee, byte < ' ' || byte == '"' || byte == '\\' ? "\\u%04x" : "%c", byte);
    }
    fputc('"', referee);
}

/* Writes the move's info, if it has any, and frees it. JSON has no NaN and no infinity. */
static void write_info(struct Info *info) {
    for (const char *before = ",\"info\":{"; info; before = ",") {
        fputs(before, referee);
        write_text(info->name);
        fputc(':', referee);
        if (info->text) {
            write_text(info->text);
        } else if (isfinite(info->number)) {
            fprintf(referee, "%.15g", info->number);
        } else {
            fputs("null", referee);
        }
        struct Info *next = info->next;
        fputs(next ? "" : "}", referee);
        free(info->name);
        free(info->text);
        free(info);
        info = next;
    }
}

/* Ends the answer's object and its line, and sends it. */
static void finish_answer(void) {
    fputs("}\n", referee);
    answered_at_ms = cpu_ms();
    fflush(referee);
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

static void answer_start(const char *line, const char *game) {
    int rows = (int)strtol(field(line, "rows"), NULL, 10);
    int cols = (int)strtol(field(line, "cols"), NULL, 10);
    const char *reason = decline(game, rows, cols);
    if (reason) {
        fputs("{\"type\":\"unsupported\",\"detail\":", referee);
        write_text(reason);
    } else {
        new_game();
        fputs("{\"type\":\"ready\",\"reuse\":true", referee);
    }
    finish_answer();
}

static void answer_turn(const char *line, const char *game) {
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
    fputc(']', referee);
    write_info(turn.info);
    finish_answer();
    free(turn.board);
    free(turn.legal);
}

int main(void) {
    char *line = NULL, *game = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) >= 0) {
        const char *type = field(line, "type");
        if (is_string(type, "start")) {
            const char *name = field(line, "game");
            name += *name == '"';
            free(game);
            game = checked(strndup(name, strcspn(name, "\"")));
            answer_start(line, game);
        } else if (is_string(type, "turn")) {
            answer_turn(line, game);
        }
    }
    free(line);
    free(game);
    return EXIT_SUCCESS;
}
