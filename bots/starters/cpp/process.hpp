// The bot's pipe to the referee, and its clock. You should not need to change this file.
#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>
#include <initializer_list>
#include <string>

namespace referee::process {

// Returns the pipe to the referee. Any other text on stdout would forfeit the game, so the first
// call sends it to stderr.
inline int take_stdout() {
    static const int original = [] {
        const int copy = dup(STDOUT_FILENO);
        dup2(STDERR_FILENO, STDOUT_FILENO);
        std::setvbuf(stdout, nullptr, _IONBF, 0);
        return copy;
    }();
    return original;
}

// This runs before main, and before the constructor of any global of yours.
[[gnu::constructor(101)]] static void take_stdout_early() {
    take_stdout();
}

// The CPU time of all threads, and of the child processes that have been waited for.
inline double cpu_ms() {
    double total = 0;
    for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
        rusage usage{};
        getrusage(who, &usage);
        total += static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
                 static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
    }
    return total;
}

// The CPU time from which the next move is charged.
inline double answered_at_ms = 0;

inline void send(const std::string &line) {
    answered_at_ms = cpu_ms();
    dprintf(take_stdout(), "%s\n", line.c_str());
}

} // namespace referee::process
