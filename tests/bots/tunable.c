/* Plays count-to-ten, and blunders the more often the further its variables are from their best values:
 * A = 0.6 (of 0 to 1), B = 35 (of 0 to 100), C = 1 (of -5 to 5) and D = 5 (of 1 to 8). */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static double miss(const char *name, double best, double range) {
    const char *text = getenv(name);
    double share = text ? (strtod(text, NULL) - best) / range : 0;
    return share * share;
}

static int empty_cells(const char *turn) {
    int empty = 0;
    for (const char *at = strstr(turn, "\"board\""); at && strncmp(at, "]]", 2) != 0; at++) {
        empty += *at == '0';
    }
    return empty;
}

int main(void) {
    double blunders = 0.1 + 0.3 * (miss("A", 0.6, 1) + miss("B", 35, 100) + miss("C", 1, 10) + miss("D", 5, 7));
    static char line[1 << 16];
    while (fgets(line, sizeof line, stdin)) {
        const char *numbers = strstr(line, "\"random\":[");
        if (strstr(line, "\"type\":\"start\"")) {
            puts("{\"type\":\"ready\",\"reuse\":true}");
        } else if (numbers) {
            int empty = empty_cells(line);
            int count = empty % 3 == 2 ? 2 : 1;
            if (empty > 1 && strtod(strchr(numbers, '[') + 1, NULL) < blunders) {
                count = 3 - count;
            }
            printf("{\"type\":\"move\",\"move\":[%d]}\n", count);
        }
        fflush(stdout);
    }
    return 0;
}
