#!/usr/bin/env bash
# Writes and packs the folders that these tests open, with the binary of a release. Run it once for each release:
#   unshare -n crates/adab/tests/released/write.sh PATH_TO_ADAB VERSION
# It needs nginx, and what .ci/servers needs.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
adab=$(realpath "$1")
ip link set lo up
eval "$("$here/../../../../.ci/servers" start)"
work=$(mktemp -d)
echo "user root; daemon off; master_process off; pid $work/pid; events {} http { access_log off; log_not_found off;
  types { text/html html; text/plain txt; } server { listen 127.77.0.1:18471; root $here/site; } }" >"$work/nginx.conf"
nginx -e stderr -c "$work/nginx.conf" &
nginx=$!
trap 'kill $nginx; "$here/../../../../.ci/servers" stop' EXIT
sleep 1

mkdir "$work/out" && cd "$work/out"
site=http://127.77.0.1:18471
options=(--contact team@example.org --delay 0 --allow-network 127.77.0.1)
"$adab" crawl $site/ --out crawl --worker old --exclude private --max-pages 5 "${options[@]}"
"$adab" takedown crawl $site/erased.html
"$adab" release crawl --out release
"$adab" index crawl
printf 'url\n%s/tea.html\n%s/closed.html\n' $site $site >rows.csv
"$adab" recheck rows.csv --out recheck "${options[@]}"
echo $site >hosts.txt
"$adab" survey --input hosts.txt --out survey "${options[@]}"
"$adab" policy --out policy --contact team@example.org
"$adab" crawl $site/ --out worker --worker old --max-pages 2 --frontier "$ADAB_TEST_POSTGRES?schema=released" "${options[@]}"
pg_dump --schema released --inserts --no-owner --no-comments "$ADAB_TEST_POSTGRES" | grep -v '^\\\|^--\|^$' >frontier.sql
tar -czf "$here/$2.tar.gz" --owner=0 --group=0 .
