sources = files(
  'bundle.c',
  'cells.c',
  'ids.c',
  'labels.c',
  'names.c',
  'reader.c',
  'rows.c',
  'table.c',
  'toc.c',
  'xml.c',
)
uses = [codec, model, symbols, dependency('expat')]
