#!/bin/sh
# Joins the logs of a sharded run and makes a film of its frames: join.sh FOLDER FPS FILM.mp4
set -eu
folder=$1 fps=$2 film=$3

# The logs' names must run on from frame 0 with no gap or overlap. A missing last shard cannot be seen from here.
next=0000000
for log in "$folder"/poses.*-*.jsonl; do
    range=${log##*/poses.} && range=${range%.jsonl}
    [ "${range%-*}" = "$next" ] || { echo "no log starts at frame $next" >&2 && exit 2; }
    next=${range#*-}
done
cat "$folder"/poses.*-*.jsonl > "$folder/poses.jsonl"

# The last frame shows the moment at which the film is over.
frames=$(($(wc -l < "$folder/poses.jsonl") - 1))
ffmpeg -loglevel error -n -framerate "$fps" -i "$folder/frame_%07d.png" -frames:v "$frames" \
    -vf 'pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709:out_range=tv,format=yuv420p' \
    -colorspace bt709 -color_primaries bt709 -color_trc bt709 -c:v libx264 -crf 18 -movflags +faststart "$film"
