sources = files(
  'export.c',
)
uses = [export_oak, export_stacks]
