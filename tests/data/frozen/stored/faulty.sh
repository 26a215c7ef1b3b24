#!/usr/bin/env bash
# From ply 5 on, it fails in the way that its argument names.
while read -r line; do
  case $line in
    *'"type":"start"'*)
      [[ -z $STARTS ]] || echo >>"$STARTS"
      echo '{"type":"ready"}' ;;
    *'"type":"turn"'*)
      ply=${line#*\"ply\":} legal=${line#*\"legal\":[[}
      ply=${ply%%,*} legal=${legal%%]]*}
      read -ra moves <<<"${legal//],[/ }"
      if ((ply < 5)); then echo "{\"type\":\"move\",\"move\":[${moves[0]}]}"
      elif [[ $1 == illegal ]]; then echo '{"type":"move","move":[9,9]}'
      elif [[ $1 == chatter ]]; then echo 'thinking'
      elif [[ $1 == resign ]]; then echo '{"type":"resign"}'
      elif [[ $1 == crash ]]; then echo 'out of ideas' >&2; exit 3
      elif [[ $1 == spin ]]; then while ((SECONDS < 20)); do :; done
      fi ;;
  esac
done
