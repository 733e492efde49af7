sources = files(
  'document.c',
  'fixed.c',
  'json.c',
  'json_job.c',
  'json_stream.c',
  'json_values.c',
  'protobuf.c',
  'oak.c',
)
uses = [base, model, yajl, cc.find_library('protobuf-nanopb')]
