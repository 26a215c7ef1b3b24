# The two checks left out ask for Annex K of C11, which glibc lacks, and object to any (row, col).
Checks: >
  clang-diagnostic-*, clang-analyzer-*, bugprone-*, performance-*, portability-*,
  -clang-analyzer-security.insecureAPI.DeprecatedOrUnsafeBufferHandling,
  -bugprone-easily-swappable-parameters
CheckOptions:
  - key: bugprone-reserved-identifier.AllowedIdentifiers
    value: _POSIX_C_SOURCE;_GNU_SOURCE
WarningsAsErrors: "*"
HeaderFilterRegex: ".*"
