#!/bin/bash
# Plays the first legal move.
while read -r line; do
  legal=${line#*'"legal":['}
  case $line in
    *'"start"'*) echo '{"type":"ready"}' ;;
    *'"turn"'*) echo "{\"type\":\"move\",\"move\":${legal%%]*}]}" ;;
  esac
done
