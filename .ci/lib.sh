# shellcheck shell=bash
# Helpers for .ci/run and the suites. Source it from the repository root.

# as_root COMMAND...: runs it directly when we are root, and through sudo otherwise.
as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# need_apt COMMAND PACKAGE...: installs the Debian packages unless COMMAND (a name or a path) exists.
need_apt() {
  command -v "$1" >/dev/null && return
  shift
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# Makes target/debug/tenhertz a build with the sandbox. It uses the hosted tests' command, so that
# nothing is built twice.
build_with_hosting() {
  cargo test --quiet --workspace --locked --features hosting --test hosting --no-run
}
