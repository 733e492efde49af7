sources = files(
  'babeltrace.c',
  'ctf/encode.c',
  'ctf/metadata.c',
  'ctf/packet.c',
  'ctf/writer.c',
  'escape.c',
  'fields.c',
  'histogram.c',
  'layout.c',
  'line_protocol.c',
  'output.c',
  'records.c',
  'text.c',
  'value.c',
)
uses = [model]
