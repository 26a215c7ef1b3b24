# The referee, with what bots in Python, C and C++ need. docs/guides/macos-and-windows.md shows how to use it.
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /installed

FROM debian:bookworm-slim
# Debian's packages for other languages, such as "nodejs default-jdk-headless".
ARG MORE_PACKAGES=""
RUN apt-get update \
    && apt-get install --yes --no-install-recommends curl g++ gcc git python3 $MORE_PACKAGES \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /installed/bin/referee /usr/local/bin/referee

# Anybody may write to these folders, so that `docker run --user` works with any id.
RUN useradd --uid 1000 player && install -d -m 1777 /home/player /work
USER player
ENV HOME=/home/player LANG=C.UTF-8
WORKDIR /work
CMD ["bash"]
