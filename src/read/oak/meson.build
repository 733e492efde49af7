sources = files(
  'binary.c',
  'finish.c',
  'header.c',
  'index.c',
  'json.c',
  'reader.c',
  'report.c',
)
uses = [codec, model]
