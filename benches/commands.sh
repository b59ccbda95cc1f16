#!/usr/bin/env bash
# commands.sh FACETT SCENE: the milliseconds that each kind of frame takes, through the command line.
# A frame's time is a 61-frame orbit, less its first frame, over 60.
set -euo pipefail
facett=$1 scene=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

printf '[[step]]\nseconds = 2\nease = "linear"\norbit = { degrees = 60 }\n' >"$work/orbit.toml"
{ cat "$work/orbit.toml"; echo 'sky = { hour = 17.75 }'; } >"$work/sunset.toml"

median_ms() {
  hyperfine --shell bash --runs 3 --prepare "rm -rf ${work@Q}/frames" --export-csv "$work/times.csv" -n run "${*@Q}" >/dev/null 2>&1
  awk -F, 'NR == 2 { print $4 * 1000 }' "$work/times.csv"
}

frame() {
  local name=$1 fly=("$facett" fly "$scene" --script "$work/$2.toml" --quality "$3" -o "$4")
  echo "$(median_ms "${fly[@]}") $(median_ms "${fly[@]}" --frames 0..1)" |
    awk -v name="$name" '{ printf "%-20s %7.1f ms\n", name, ($1 - $2) / 60 }'
}

frame "frame, standard" orbit standard -
frame "frame, moving sun" sunset standard -
frame "PNG, draft" orbit draft "$work/frames"
frame "PNG, standard" orbit standard "$work/frames"
printf '%-20s %7.1f ms\n' "cold start" "$(median_ms "$facett" render "$scene" -o "$work/cold.png")"
