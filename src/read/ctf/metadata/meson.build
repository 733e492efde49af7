ctf_metadata_sources = files(
  'assemble.c',
  'ctf2/fields.c',
  'ctf2/fragments.c',
  'ctf2/properties.c',
  'ctf2/ranges.c',
  'draft.c',
  'link.c',
  'node.c',
  'packets.c',
  'schema.c',
  'tsdl/arrays.c',
  'tsdl/attributes.c',
  'tsdl/blocks.c',
  'tsdl/lexer.c',
  'tsdl/meaning.c',
  'tsdl/parser.c',
  'tsdl/scalars.c',
  'tsdl/symbols.c',
  'tsdl/types.c',
)
ctf_metadata_uses = [codec, model]
ctf_metadata = declare_dependency(
  link_with: static_library('ctf_metadata', ctf_metadata_sources, dependencies: ctf_metadata_uses),
  dependencies: ctf_metadata_uses,
)
