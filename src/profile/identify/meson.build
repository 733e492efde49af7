sources = files(
  'abridge.c',
  'identify.c',
  'lines.c',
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
tree_sitter = dependency('tree-sitter', required: javascript)
libmd = dependency('libmd', required: javascript)
has_grammar = npm.found() and tree_sitter.found() and libmd.found()

fetch_grammar = files('../../../scripts/fetch_grammar')
grammar = meson.current_build_dir() / 'grammar'
if has_grammar
  fetch = run_command(fetch_grammar, grammar, check: false)
  has_grammar = fetch.returncode() == 0
  failure = 'The JavaScript grammar could not be fetched:\n' + fetch.stderr()
  if not has_grammar and javascript.enabled()
    error(failure)
  elif not has_grammar
    warning(failure + 'Building without it. To try again: meson configure -Djavascript=enabled')
  endif
endif
summary('JavaScript and TypeScript identifiers', has_grammar, bool_yn: true)

if has_grammar
  sources += files('grammar.c', 'keys.c', 'printer.c', 'scopes.c', 'syntax.c', 'walk.c')
  uses += [libmd, tree_sitter]
  # As custom targets, these escape our warnings, sanitizers and linters.
  foreach language : ['tsx', 'typescript']
    folder = grammar / language / 'src'
    foreach part : ['parser', 'scanner']
      sources += custom_target(
        output: '@0@_@1@.o'.format(language, part),
        command: [
          cc.cmd_array(),
          ['-O2', '-w', '-fPIC', '-fvisibility=hidden', '-DTREE_SITTER_HIDE_SYMBOLS'],
          ['-I', folder, '-c', folder / part + '.c', '-o', '@OUTPUT@'],
        ],
        depend_files: fetch_grammar,
      )
    endforeach
  endforeach
else
  sources += files('no_syntax.c')
endif
