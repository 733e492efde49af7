project(
  'tracemill',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: ['c_std=c11', 'warning_level=2', 'optimization=2', 'debug=true'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-D_FILE_OFFSET_BITS=64',
  '-DTML_VERSION="@0@"'.format(meson.project_version()),
  '-fvisibility=hidden',
  '-Wmissing-prototypes',
  '-Wshadow',
  '-Wstrict-prototypes',
  '-Wvla',
  language: 'c',
)

if get_option('fuzz')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

includes = include_directories('include', 'src')
libarchive = dependency('libarchive')
libm = cc.find_library('m')
threads = dependency('threads')
xxhash = dependency('libxxhash')
yajl = dependency('yajl')
zlib = dependency('zlib')
zstd = dependency('libzstd')

subdir('src')
top_layers = [
  api,
  export,
  metrics,
  query,
  record,
  record_collect,
  record_sample,
  record_stat,
  sql,
  view,
]
version_script = meson.project_source_root() / 'include/tracemill/libtracemill.map'
# The libraries hold src/api and what that calls. This is the one public function that it does not.
keep_version = '-Wl,--undefined=tml_version'
shared = shared_library(
  'tracemill',
  link_whole: archives['api'],
  dependencies: api,
  link_args: [keep_version, '-Wl,--version-script=' + version_script],
  link_depends: version_script,
  version: meson.project_version(),
  install: true,
)
cli_uses = top_layers + dependency('libedit')
tracemill = executable('tracemill', cli_main, cli_sources, dependencies: cli_uses, install: true)
subdir('packaging')
alias_target('product', tracemill, shared, static, manuals)

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('tests')
endif
