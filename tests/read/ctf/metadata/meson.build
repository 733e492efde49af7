foreach name : ['ctf2', 'framing', 'limits', 'tsdl']
  sources = ['test_@0@.c'.format(name), 'outline.c']
  program = executable('test_' + name, sources, dependencies: [ctf_metadata, testing])
  test('read/ctf/metadata/' + name, program)
endforeach
