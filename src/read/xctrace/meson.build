sources = files(
  'bundle.c',
  'cells.c',
  'ids.c',
  'labels.c',
  'reader.c',
  'rows.c',
  'table.c',
  'toc.c',
  'xml.c',
)
uses = [codec, model, dependency('expat')]
