sources = files(
  'arrow_batch.c',
  'arrow_schema.c',
  'arrow_stream.c',
  'events.c',
  'opts.c',
  'question.c',
  'result.c',
  'trace.c',
)
uses = [query, sql]
