contents = custom_target(
  output: 'contents.c',
  depfile: 'contents.d',
  command: [
    find_program('python3'),
    files('../../scripts/embed_web.py'),
    meson.project_source_root() / 'web',
    '@OUTPUT@',
    '@DEPFILE@',
  ],
)
sources = [files('assets.c'), contents]
uses = [base]
