sources = files(
  'babeltrace.c',
  'escape.c',
  'fields.c',
  'histogram.c',
  'layout.c',
  'output.c',
  'records.c',
  'text.c',
  'value.c',
)
uses = [model]
