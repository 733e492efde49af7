#!/bin/sh
# Makes the static library: one object, in which only the public functions are global. So a program
# may have its own tree-sitter or libiberty.
# Usage: archive.sh OUTPUT AR OBJCOPY LINK-COMMAND...
set -eu
output=$1 ar=$2 objcopy=$3 object=${1%.a}.o
shift 3

"$@" -r -nostdlib -o "$object"
"$objcopy" --localize-hidden --wildcard --keep-global-symbol='tml_*' "$object"
rm -f "$output"
"$ar" rcsD "$output" "$object"
rm "$object"
