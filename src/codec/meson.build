sources = files(
  'document.c',
  'fixed.c',
  'json.c',
  'json_job.c',
  'json_stream.c',
  'json_syntax.c',
  'json_values.c',
  'protobuf.c',
  'oak.c',
  'toml.c',
  'toml_tokens.c',
  'toml_variables.c',
  'toml_words.c',
  'tracepoint.c',
  'tracepoint_format.c',
)
uses = [base, model, yajl, cc.find_library('protobuf-nanopb')]
