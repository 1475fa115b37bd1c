# shellcheck shell=bash
# A private PostgreSQL for a suite. Source it from the repository root, then:
#
#   trap postgres_remove EXIT
#   postgres_create          # installs it if need be, starts it, and sets POSTGRES_URL
#   "$POSTGRES_CTL" stop     # or start, or restart; tests in any language can run this too
#
# It listens on a free loopback port, demands a password, and offers TLS with its own certificate.

# shellcheck source=.ci/lib.sh
. .ci/lib.sh

postgres_bin() {
  local found
  found=$(find /usr/lib/postgresql -name pg_ctl 2>/dev/null | sort -V | tail -1)
  dirname "${found:-$(command -v pg_ctl || echo /missing/pg_ctl)}"
}

postgres_create() {
  need_apt "$(postgres_bin)/pg_ctl" postgresql
  need_apt openssl openssl
  local bin port as_owner="" password=suite-Secret-9
  bin=$(postgres_bin)
  port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
  POSTGRES_DIR=$(mktemp -d /tmp/tenhertz-postgres.XXXXXX)
  export POSTGRES_URL="postgres://tenhertz:$password@127.0.0.1:$port/postgres"
  export POSTGRES_CTL="$POSTGRES_DIR/ctl"

  echo "$password" >"$POSTGRES_DIR/password"
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 \
    -subj /CN=localhost -keyout "$POSTGRES_DIR/key.pem" -out "$POSTGRES_DIR/cert.pem" 2>/dev/null
  chmod 600 "$POSTGRES_DIR/key.pem"
  # PostgreSQL refuses to run as root.
  if [ "$(id -u)" = 0 ]; then
    as_owner="runuser -u postgres --"
    chown -R postgres "$POSTGRES_DIR"
  fi

  (cd "$POSTGRES_DIR" && $as_owner "$bin/initdb" --pgdata data --username tenhertz \
    --pwfile password --auth scram-sha-256 --encoding UTF8 --no-locale --no-sync >/dev/null)
  cat >>"$POSTGRES_DIR/data/postgresql.conf" <<CONF
listen_addresses = '127.0.0.1'
port = $port
unix_socket_directories = ''
max_connections = 200
ssl = on
ssl_cert_file = '$POSTGRES_DIR/cert.pem'
ssl_key_file = '$POSTGRES_DIR/key.pem'
CONF
  cat >"$POSTGRES_CTL" <<CTL
#!/bin/sh
cd "$POSTGRES_DIR" && exec $as_owner "$bin/pg_ctl" --pgdata data --log log --wait --silent "\$@"
CTL
  chmod +x "$POSTGRES_CTL"
  "$POSTGRES_CTL" start
}

postgres_remove() {
  [ -n "${POSTGRES_DIR:-}" ] || return 0
  "$POSTGRES_CTL" stop --mode immediate 2>/dev/null || true
  rm -rf "$POSTGRES_DIR"
}
