# The program, and a client of the C API, in which these calls fail on demand.
wrapped = '''
  aligned_alloc archive_read_new asprintf calloc close dwfl_begin fdopendir flock fstat64 fsync
  ftruncate64 glob64 iconv_open linkat lstat64 malloc mkdir mkostemp64 newlocale open64 openat64
  opendir pread64 pthread_create pwrite64 read readdir64 realloc reallocarray realpath rename
  scandir64 stat64 strdup strndup tml_arena_array tml_arena_copy tml_map_set tsearch vasprintf
  write XML_ParserCreate ZSTD_createCCtx ZSTD_createDStream
'''
wrapping = []
foreach name : wrapped.split()
  wrapping += '-Wl,--wrap=' + name
endforeach
faults = declare_dependency(
  link_whole: static_library('faults', 'fault.c', 'wrappers.c', dependencies: sql),
  link_args: wrapping,
)

faulty = executable(
  'tracemill-faulty',
  objects: tracemill.extract_all_objects(recursive: false),
  dependencies: [cli_uses, faults],
)
client = executable('client', 'client.c', dependencies: [api, faults, xxhash])

cli_tests += ['faults']
