history_script = static_library('script', 'script.c', dependencies: [history, testing])

foreach name : ['cache', 'occurrences', 'pyramid', 'query']
  program = executable(
    'test_' + name,
    'test_@0@.c'.format(name),
    link_with: history_script,
    dependencies: [history, testing],
  )
  test('history/' + name, program)
endforeach
