#!/bin/sh
# Stands in for ssh: runs Open MPI's daemon on this machine, under the host name that it asked for.
exec unshare --uts sh -c "hostname $1; $(shift && echo "$@")"
