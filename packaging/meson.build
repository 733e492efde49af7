# What is installed beside the program and the libraries.
data = get_option('datadir')
doc = data / 'doc/tracemill'

install_subdir('../include/tracemill', install_dir: get_option('includedir'), exclude_files: 'libtracemill.map')
install_subdir('../docs', install_dir: doc)
install_data('../README.md', '../LICENSE', 'NOTICE', install_dir: doc)
if has_parser
  install_data(
    fetched / 'tree-sitter/LICENSE',
    fetched / 'tree-sitter/vendor/tree-sitter/lib/src/unicode/LICENSE',
    fetched / 'tree-sitter-typescript/LICENSE',
    rename: ['LICENSE.tree-sitter', 'LICENSE.icu', 'LICENSE.tree-sitter-typescript'],
    install_dir: doc,
  )
endif

layer_archives = []
foreach name, archive : archives
  layer_archives += archive
endforeach
static = custom_target(
  output: 'libtracemill.a',
  command: [
    files('archive.sh'),
    '@OUTPUT@',
    find_program('ar'),
    find_program('objcopy'),
    cc.cmd_array(),
    # After link-time optimisation too, it must hold machine code.
    get_option('b_lto') ? '-flto' : [],
    cc.get_supported_link_arguments('-flinker-output=nolto-rel'),
    [keep_version, '-Wl,--whole-archive', archives['api'], '-Wl,--no-whole-archive'],
    ['-Wl,--start-group', layer_archives, '-Wl,--end-group', '-liberty'],
  ],
  install: true,
  install_dir: get_option('libdir'),
)

# Not Requires.private, which would make every user install these libraries' headers, and ask for
# all that they use in turn: on Debian, more than their packages bring. A test links with this list.
private = '-larchive -ldw -lelf -lexpat -lprotobuf-nanopb -lsqlite3 -lxxhash'
private += ' -lyajl -lzstd -lz -lm -pthread' + (has_parser ? ' -lmd' : '')
import('pkgconfig').generate(
  name: 'tracemill',
  description: 'Reads and analyses traces and profiles',
  libraries: ['-L${libdir}', '-ltracemill'],
  libraries_private: private.split(),
)

describe = executable(
  'describe',
  'describe.c',
  objects: tracemill.extract_objects(cli_sources),
  dependencies: cli_uses,
)
generate = [find_program('python3'), '-B']
manuals = [
  custom_target(
    output: 'man1',
    command: [generate, files('man.py'), describe, '@OUTPUT@'],
    depend_files: 'interface.py',
    install: true,
    install_dir: get_option('mandir'),
  ),
]
foreach shell, place : {
  'bash': ['bash-completion/completions', 'tracemill'],
  'fish': ['fish/vendor_completions.d', 'tracemill.fish'],
  'zsh': ['zsh/site-functions', '_tracemill'],
}
  manuals += custom_target(
    shell + '-completions',
    input: 'completion.' + shell,
    output: place[1],
    command: [generate, files('completions.py'), describe, '@INPUT@'],
    depend_files: 'interface.py',
    capture: true,
    install: true,
    install_dir: data / place[0],
  )
endforeach
