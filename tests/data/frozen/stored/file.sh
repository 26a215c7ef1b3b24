#!/usr/bin/env bash
# Picks a move by the number of the ply.
while read -r line; do
  case $line in
    *'"type":"start"'*)
      [[ -z $STARTS ]] || echo >>"$STARTS"
      echo '{"type":"ready"}' ;;
    *'"type":"turn"'*)
      ply=${line#*\"ply\":} legal=${line#*\"legal\":[[}
      ply=${ply%%,*} legal=${legal%%]]*}
      read -ra moves <<<"${legal//],[/ }"
      echo "{\"type\":\"move\",\"move\":[${moves[(ply * 3 + 1) % ${#moves[@]}]}],\"info\":{\"choices\":${#moves[@]},\"note\":\"Zug ☃\"}}" ;;
  esac
done
