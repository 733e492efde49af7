sources = files(
  'html.c',
  'strips.c',
  'table.c',
)
uses = [assets, export_stacks, query]
