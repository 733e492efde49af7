sources = files(
  'abridge.c',
  'identify.c',
  'lines.c',
  'mapping.c',
  'native.c',
  'packages.c',
  'paths.c',
  'project.c',
  'script.c',
  'scripts.c',
  'source_map.c',
  'structure.c',
)
uses = [codec, model]

javascript = get_option('javascript')
npm = find_program('npm', required: javascript)
libmd = dependency('libmd', required: javascript)
has_parser = npm.found() and libmd.found()

fetch_parser = files('../../../scripts/fetch_parser')
fetched = meson.current_build_dir() / 'fetched'
if has_parser
  fetch = run_command(fetch_parser, fetched, check: false)
  has_parser = fetch.returncode() == 0
  failure = 'The JavaScript parser could not be fetched:\n' + fetch.stderr()
  if not has_parser and javascript.enabled()
    error(failure)
  elif not has_parser
    warning(failure + 'Building without it. To try again: meson configure -Djavascript=enabled')
  endif
endif
summary('JavaScript and TypeScript identifiers', has_parser, bool_yn: true)

if has_parser
  runtime = fetched / 'tree-sitter/vendor/tree-sitter/lib'
  sources += files(
    'grammar.c',
    'keys.c',
    'printer.c',
    'scopes.c',
    'syntax.c',
    'tree_memory.c',
    'walk.c',
  )
  uses += [libmd, declare_dependency(compile_args: '-isystem' + runtime / 'include')]
  units = {'tree_sitter': [runtime / 'src', 'lib.c']}
  foreach language : ['tsx', 'typescript']
    folder = fetched / 'tree-sitter-typescript' / language / 'src'
    units += {language: [folder, 'parser.c'], language + '_scanner': [folder, 'scanner.c']}
  endforeach
  # As custom targets, these escape our warnings, sanitizers and linters.
  foreach object, unit : units
    sources += custom_target(
      output: object + '.o',
      command: [
        cc.cmd_array(),
        ['-O2', '-w', '-fPIC', '-fvisibility=hidden', '-DTREE_SITTER_HIDE_SYMBOLS'],
        ['-I', unit[0], '-I', runtime / 'include', '-c', unit[0] / unit[1], '-o', '@OUTPUT@'],
      ],
      depend_files: fetch_parser,
    )
  endforeach
  # Never linked, but so it is compiled and linted in any build.
  static_library('no_syntax', 'no_syntax.c', dependencies: [codec, model])
else
  sources += files('no_syntax.c')
endif
