# shellcheck shell=bash
# Installs the Node tools and puts them on PATH. Source it from the repository root.

# shellcheck source=.ci/lib.sh
. .ci/lib.sh
need_apt npm npm
{
  # Two suites share these tools, and may start together.
  flock 9
  if ! [ .ci/node/node_modules/.package-lock.json -nt .ci/node/package-lock.json ]; then
    npm ci --prefix .ci/node --no-audit --no-fund --loglevel error
  fi
} 9<.ci/node/package.json
PATH="$PWD/.ci/node/node_modules/.bin:$PATH"
