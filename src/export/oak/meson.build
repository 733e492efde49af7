sources = files(
  'index.c',
  'oak.c',
  'oak_json.c',
  'outline.c',
  'report.c',
  'root.c',
  'sampled.c',
)
uses = [codec, profile, write]
