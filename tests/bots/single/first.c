// Plays the first legal move. It is C++ too.
#include <stdio.h>
#include <string.h>

int main(void) {
  static char line[1 << 16];
  while (fgets(line, sizeof line, stdin) != NULL) {
    const char *legal = strstr(line, "\"legal\":[");
    if (strstr(line, "\"start\"") != NULL) {
      puts("{\"type\":\"ready\"}");
    } else if (legal != NULL) {
      legal = strchr(legal, '[') + 1;
      printf("{\"type\":\"move\",\"move\":%.*s]}\n", (int)strcspn(legal, "]"), legal);
    }
    (void)fflush(stdout);
  }
  return 0;
}
