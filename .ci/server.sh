# What .ci/elasticsearch and .ci/opensearch share. It reads their arguments: CACHE STATE PORT.
cache=$(realpath -m "$1") state=$(realpath -m "$2") port=$3
password=${SERVER_PASSWORD:-}
java_home=${JAVA_HOME:-$(java -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.home = //p')}
java_options="-Xms1g -Xmx1g -XX:TieredStopAtLevel=1"

# unpack COORDINATES FOLDER [INNER]: fetch a zip with Maven, and make FOLDER of it or of its folder INNER.
unpack() {
  local work sums
  mkdir -p "$cache"
  work=$(mktemp -d -p "$cache") sums=$(realpath "$(dirname "$0")/sha256sums")
  (cd "$work" && mvn --quiet --batch-mode dependency:copy "-Dartifact=$1" -DoutputDirectory=.) >&2
  if ! (cd "$work" && sha256sum --check --ignore-missing --quiet "$sums"); then
    echo "$1 does not match a line of $sums. Each version needs one." >&2
    rm -r "$work"
    exit 1
  fi
  unzip -q "$work"/*.zip -d "$work/unpacked"
  chmod -R a+rX "$work/unpacked"
  mv -T "$work/unpacked/${3:-}" "$2" # last, so that a broken download leaves nothing that looks whole
  rm -r "$work"
}

# configure PROGRAM NAME: write STATE/config, whose main file is NAME.yml.
configure() {
  mkdir -p "$state/config" "$state/logs"
  cp "$1/config/log4j2.properties" "$state/config/"
  grep -v -e gc.log -e '^-Xm[sx]' "$1/config/jvm.options" >"$state/config/jvm.options"
  settings=$state/config/$2.yml
  cat >"$settings" <<YAML
discovery.type: single-node
network.host: 127.0.0.1
http.port: $port
path.data: $state/data
path.logs: $state/logs
cluster.routing.allocation.disk.threshold_enabled: false
YAML
  # The tests that need a secured server also fill its request limit.
  [ -z "$password" ] || echo "http.max_content_length: 5mb" >>"$settings"
}

# A CA in STATE/config/ca.pem, and a certificate from it for 127.0.0.1 alone.
make_certificates() {
  local request=(openssl req -x509 -newkey rsa:2048 -noenc -days 30)
  "${request[@]}" -subj /CN=test-ca -keyout "$state/config/ca.key" -out "$state/config/ca.pem" \
    -addext keyUsage=critical,keyCertSign 2>/dev/null
  "${request[@]}" -subj /CN=test-server -keyout "$state/config/server.key" -out "$state/config/server.pem" \
    -CA "$state/config/ca.pem" -CAkey "$state/config/ca.key" \
    -addext basicConstraints=CA:false -addext subjectAltName=IP:127.0.0.1 2>/dev/null
}

# start COMMAND...: run the server in the background, and return once it is ready.
start() {
  local as_user=() target=("http://127.0.0.1:$port/_cluster/health?wait_for_status=yellow")
  if [ "$(id -u)" = 0 ]; then # it will not run as root
    chown -R nobody "$state"
    as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
  fi
  (cd "$state" && exec "${as_user[@]}" "$@") </dev/null >"$state/output" 2>&1 &
  echo $! >"$state/pid"

  [ -z "$password" ] || target=("${target/http/https}" --cacert "$state/config/ca.pem" --user "admin:$password")
  until curl --silent --fail --max-time 10 --output /dev/null "${target[@]}"; do
    if ! kill -0 $! 2>/dev/null || ((SECONDS > 600)); then
      tail -n 30 "$state/output" >&2
      exit 1
    fi
    sleep 1
  done
}
