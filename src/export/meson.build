sources = files(
  'export.c',
  'parquet.c',
)
uses = [export_ctf, export_html, export_oak, export_perfetto, export_stacks, query]
