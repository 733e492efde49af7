# Each target, with the layer that it tries.
fuzz_targets = {
  'query': query,
  'ctf_json': ctf_metadata,
  'tsdl': ctf_metadata,
  'ctf_stream': ctf_reading,
  'history': history,
}

foreach name, layer : fuzz_targets
  source = 'fuzz_@0@.c'.format(name)
  uses = [layer, testing]
  if get_option('fuzz')
    executable('fuzz_' + name, source, dependencies: uses, link_args: '-fsanitize=fuzzer')
  else
    replay = executable('fuzz_' + name, source, 'replay.c', dependencies: uses)
    test('fuzz/' + name, replay, args: meson.current_source_dir() / 'corpus' / name)
  endif
endforeach
