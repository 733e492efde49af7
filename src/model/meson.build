model_sources = files(
  'event.c',
  'request.c',
  'table.c',
  'type.c',
)
model_uses = [base]
model = declare_dependency(
  link_with: static_library('model', model_sources, dependencies: model_uses),
  dependencies: model_uses,
)
