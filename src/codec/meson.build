codec_sources = files(
  'document.c',
  'json.c',
)
codec_uses = [base, yajl]
codec = declare_dependency(
  link_with: static_library('codec', codec_sources, dependencies: codec_uses),
  dependencies: codec_uses,
)
