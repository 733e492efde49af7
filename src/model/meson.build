model_sources = files(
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
model_uses = [base]
model = declare_dependency(
  link_with: static_library('model', model_sources, dependencies: model_uses),
  dependencies: model_uses,
)
