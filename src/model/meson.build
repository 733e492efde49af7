sources = files(
  'batch.c',
  'condition.c',
  'event.c',
  'finding.c',
  'loss.c',
  'number.c',
  'prefetch.c',
  'request.c',
  'scan.c',
  'source.c',
  'table.c',
  'type.c',
)
uses = [base]
