# shellcheck shell=bash
# A private nginx that ends TLS in front of one server. Source it from the repository root, then:
#
#   trap nginx_remove EXIT
#   nginx_create 127.0.0.1:29080   # installs it if need be, and passes requests to that address
#
# It listens on free loopback ports, with certificates from an authority of its own, and sets:
#
#   NGINX_URL             https://localhost:PORT. The server is also served under /arena
#   NGINX_CA              the authority's certificate, which a client must be told to trust
#   NGINX_CERT            the certificate that NGINX_URL presents
#   NGINX_WRONG_NAME_URL  the same server, behind a certificate for another host

# shellcheck source=.ci/lib.sh
. .ci/lib.sh

# nginx_certificate NAME OPENSSL_FLAGS...: writes NAME.pem and NAME.key.
nginx_certificate() {
  local name=$1
  shift
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 \
    -subj "/CN=$name" -keyout "$NGINX_DIR/$name.key" -out "$NGINX_DIR/$name.pem" "$@" 2>/dev/null
}

nginx_create() {
  need_apt /usr/sbin/nginx nginx-light
  need_apt openssl openssl
  need_apt python3 python3
  local upstream=$1 host port other_port
  read -r port other_port < <(python3 -c 'import socket
sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(s.getsockname()[1] for s in sockets))')
  NGINX_DIR=$(mktemp -d /tmp/tenhertz-nginx.XXXXXX)
  export NGINX_URL="https://localhost:$port" NGINX_WRONG_NAME_URL="https://localhost:$other_port"
  export NGINX_CA="$NGINX_DIR/authority.pem" NGINX_CERT="$NGINX_DIR/localhost.pem"

  nginx_certificate authority -addext keyUsage=critical,keyCertSign
  for host in localhost elsewhere.invalid; do
    nginx_certificate "$host" -CA "$NGINX_CA" -CAkey "$NGINX_DIR/authority.key" \
      -addext basicConstraints=critical,CA:FALSE -addext extendedKeyUsage=serverAuth \
      -addext "subjectAltName=DNS:$host"
  done

  cat >"$NGINX_DIR/proxy.conf" <<'CONF'
proxy_http_version 1.1;
proxy_buffering off;
proxy_request_buffering off;
proxy_set_header Upgrade $http_upgrade;
proxy_set_header Connection $connection_upgrade;
proxy_set_header Host $http_host;
proxy_set_header X-Forwarded-For $remote_addr;
proxy_set_header X-Forwarded-Proto $scheme;
CONF
  cat >"$NGINX_DIR/nginx.conf" <<CONF
pid nginx.pid;
events {}
http {
  access_log off;
  client_body_temp_path temp;
  proxy_temp_path temp;
  fastcgi_temp_path temp;
  uwsgi_temp_path temp;
  scgi_temp_path temp;
  map \$http_upgrade \$connection_upgrade { default upgrade; '' close; }
  server {
    listen 127.0.0.1:$port ssl;
    ssl_certificate localhost.pem;
    ssl_certificate_key localhost.key;
    location / { include proxy.conf; proxy_pass http://$upstream; }
    location /arena/ {
      include proxy.conf;
      proxy_set_header X-Forwarded-Prefix /arena;
      proxy_pass http://$upstream/;
    }
  }
  server {
    listen 127.0.0.1:$other_port ssl;
    ssl_certificate elsewhere.invalid.pem;
    ssl_certificate_key elsewhere.invalid.key;
    location / { include proxy.conf; proxy_pass http://$upstream; }
  }
}
CONF
  # It returns once its ports are bound.
  /usr/sbin/nginx -p "$NGINX_DIR" -c nginx.conf -e error.log
}

nginx_remove() {
  [ -n "${NGINX_DIR:-}" ] || return 0
  /usr/sbin/nginx -p "$NGINX_DIR" -c nginx.conf -e error.log -s stop 2>/dev/null || true
  rm -rf "$NGINX_DIR"
}
