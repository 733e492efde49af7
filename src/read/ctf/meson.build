ctf_sources = files(
  'bounds.c',
  'clock.c',
  'counter.c',
  'decode.c',
  'discover.c',
  'extent.c',
  'fast.c',
  'holes.c',
  'lanes.c',
  'lttng_header.c',
  'oddity.c',
  'packet.c',
  'plan.c',
  'program.c',
  'reader.c',
  'record.c',
  'stream.c',
  'survey.c',
  'trace.c',
  'unicode.c',
  'walker.c',
)
ctf_uses = [ctf_metadata, model]
ctf = declare_dependency(
  link_with: static_library('ctf', ctf_sources, dependencies: ctf_uses),
  dependencies: ctf_uses,
)
