sources = files(
  'body.c',
  'class.c',
  'common.c',
  'cursor.c',
  'dat.c',
  'dat_lanes.c',
  'entry.c',
  'header.c',
  'line.c',
  'names.c',
  'page.c',
  'stream.c',
  'text.c',
  'text_lanes.c',
)
uses = [codec, symbols, zlib, zstd]
