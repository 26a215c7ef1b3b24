#!/bin/bash
while read -r line; do case $line in
  *'"type":"start"'*) echo '{"type":"ready","protocol":2}' ;;
  *'"type":"turn"'*) echo '{"type":"move","move":"no"}' ;;
esac; done
