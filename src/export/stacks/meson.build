sources = files(
  'diff_svg.c',
  'flame.c',
  'folded.c',
  'gzip.c',
  'outline.c',
  'picture.c',
  'pprof.c',
  'sheet.c',
  'svg.c',
)
uses = [codec, profile, query, write]

# web.h has the flame graph's style and script as strings. Escaping ? keeps trigraphs out.
embedded = configuration_data()
foreach kind : ['css', 'js']
  text = import('fs').read(meson.project_source_root() / 'web/flame.' + kind)
  text = text.replace('\\', '\\\\').replace('\n', '\\n').replace('?', '\\?')
  embedded.set_quoted('TML_FLAME_' + kind.to_upper(), text)
endforeach
configure_file(output: 'web.h', configuration: embedded)
