#!/bin/sh
# The one scheduled job. As root, it deletes what has expired, audits every account, and writes one report,
# with each account's savings, for `shrink fleet`. It exits 1 on a finding, and still writes the report.
set -eu

# /etc/shrink-daily.conf may set any of these.
SHRINK=/usr/local/bin/shrink
REPORT=/var/log/shrink/report.json
REQUIRE=active,unmodified,redaction,retention,org-policy
USERS= # accounts that cannot be listed, with commas
# shellcheck source=/dev/null
[ ! -e /etc/shrink-daily.conf ] || . /etc/shrink-daily.conf

umask 077
folder=$(dirname "$REPORT")
mkdir -p "$folder"
draft=$(mktemp "$folder/.report.XXXXXX")
trap 'rm -f "$draft"' EXIT

status=0
set -- --all-users
# After a downgrade to 0.2, there is only the audit.
if "$SHRINK" purge --help | grep -q -e --all-users; then
    "$SHRINK" purge --expired --all-users --user "$USERS" || status=$?
    set -- "$@" --user "$USERS" --gain
fi
"$SHRINK" audit "$@" --require "$REQUIRE" --json >"$draft" || status=$?
[ ! -s "$draft" ] || mv "$draft" "$REPORT"
[ "$status" = 0 ] || "$SHRINK" fleet "$REPORT" >&2 || true
exit "$status"
