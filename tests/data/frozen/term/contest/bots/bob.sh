#!/bin/bash
while read -r line; do case $line in
  *'"type":"start"'*) echo '{"type":"ready"}' ;;
  *'"type":"turn"'*) board=${line#*\"board\":}; board=${board%%]]*}; board=${board//[^1]}; export total=${#board}
    step=1
    echo "{\"type\":\"move\",\"move\":[$step]}" ;;
esac; done # I play
