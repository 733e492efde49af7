fuzz_targets += {
  'archive': identify,
  'query': declare_dependency(sources: '../../src/cli/flags.c', dependencies: query),
  'threshold': query,
  'ctf_json': ctf_metadata,
  'tsdl': ctf_metadata,
  'ctf_stream': ctf_reading,
  'history': history,
  'pyramid': chart,
  'live': query,
  'sql': declare_dependency(
    dependencies: sql,
    compile_args: '-DTRACE="@0@"'.format(meson.current_source_dir() / 'corpus/recording/cut'),
  ),
}

foreach name, layer : fuzz_targets + fuzzed_formats + fuzzed_traces
  source = name in fuzzed_formats ? 'fuzz_profile.c' : 'fuzz_@0@.c'.format(name)
  source = name in fuzzed_traces ? 'fuzz_trace.c' : source
  format = name.split('_events')[0]  # a format that has both is a target of each kind
  settings = {'dependencies': [layer, testing], 'c_args': '-DFORMAT=tml_@0@_format'.format(format)}
  if get_option('fuzz')
    executable('fuzz_' + name, source, link_args: '-fsanitize=fuzzer', kwargs: settings)
  else
    replay = executable('fuzz_' + name, source, 'replay.c', kwargs: settings)
    test('fuzz/' + name, replay, args: meson.current_source_dir() / 'corpus' / name)
  endif
endforeach
