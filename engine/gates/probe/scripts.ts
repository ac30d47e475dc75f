import { createHash } from "node:crypto";

// What runs in a probe pod: BusyBox applets only. Kubernetes rewrites `$$`, and `$(NAME)` for a variable that the pod
// has, so the scripts use neither.

export const PROBE_PORT = 8080;
/** For each fetch or look-up that a pod on a quick node makes. */
export const LIMIT_SECONDS = 3;
const PAYLOAD_LINES = 50_000;

/** Arguments: an empty folder, the nonce, and the text of the CGI. */
export const START_SCRIPT = `set -e
cd "$1"
mkdir -p www/cgi-bin
printf %s "$2" >www/nonce
{ echo "$2"; seq ${PAYLOAD_LINES}; } >www/payload
printf '#!%s\\n%s' "$(which sh)" "$3" >www/cgi-bin/probe
chmod +x www/cgi-bin/probe
exec httpd -f -p ${PROBE_PORT} -h www
`;

/**
 * The query is `NONCE,fetch,ADDRESS`, `NONCE,resolve,SERVICE.NAMESPACE` or `NONCE,lookup,NAME`, and may end in
 * `,SECONDS`. Output goes through files,
 * because the watcher that `timeout` leaves behind would hold a pipe open for another second.
 */
export const CGI_SCRIPT = `refuse() { printf 'Status: 400 Bad Request\\r\\n\\r\\n'; exit; }
case $QUERY_STRING in *[!a-z0-9.,-]*) refuse ;; esac
IFS=, read -r nonce verb target limit <<END
$QUERY_STRING
END
[ "$nonce" = "$(cat ../nonce)" ] || refuse
case \${limit:=${LIMIT_SECONDS}} in *[!0-9]*) refuse ;; esac
case $verb in
  fetch) echo "$target" | grep -Eqx '([0-9]{1,3}[.]){3}[0-9]{1,3}' || refuse ;;
  resolve) echo "$target" | grep -Eqx '[a-z][a-z0-9.-]*' || refuse ;;
  lookup) echo "$target" | grep -Eqx '[a-z0-9][a-z0-9.-]*' || refuse ;;
  *) refuse ;;
esac
out=$(mktemp -d ../../call.XXXXXX)
printf 'Content-Type: text/plain\\r\\n\\r\\n'

limited() {
  timeout "$limit" "$@" </dev/null >"$out/log" 2>&1
  code=$?
  [ $code -lt 124 ] || [ $code = 127 ] || echo "no answer in $limit s" >"$out/log"
  return $code
}

if [ "$verb" = fetch ]; then
  for file in nonce payload; do
    limited wget -q -Y off -O "$out/$file" "http://$target:${PROBE_PORT}/$file" || { head -n 1 "$out/log"; break; }
    sha256sum <"$out/$file" | cut -d ' ' -f 1
  done
elif [ "$verb" = lookup ]; then
  limited nslookup -type=a "$target."
  cat "$out/log"
else
  # nslookup applies the search path only to names without a dot, so the cluster's domain is taken from it here.
  suffix=$(grep '^search' /etc/resolv.conf | tr -s ' \\t' '\\n' | grep '^svc[.]' | head -n 1)
  if [ -n "$suffix" ]; then
    limited nslookup -type=a "$target.$suffix"
    cat "$out/log"
  else
    echo "the pod's search path has no cluster domain"
  fi
fi
rm -r "$out"
`;

/** What `fetch` prints, a line each, when both files arrive whole. The payload is about 280 KiB. */
export function expectedChecksums(nonce: string): [small: string, large: string] {
  const lines = Array.from({ length: PAYLOAD_LINES }, (_, index) => `${index + 1}\n`);
  const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");
  return [sha256(nonce), sha256(`${nonce}\n${lines.join("")}`)];
}
