sources = files(
  'oak.c',
  'oak_json.c',
)
uses = [codec, profile, write]
