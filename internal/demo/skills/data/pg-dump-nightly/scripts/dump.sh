#!/bin/sh
set -eu
pg_dump --format=custom bakery > "/srv/backups/bakery-$(date +%F).dump"
