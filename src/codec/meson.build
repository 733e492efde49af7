sources = files(
  'document.c',
  'fixed.c',
  'json.c',
  'json_stream.c',
  'json_values.c',
)
uses = [base, model, yajl]
