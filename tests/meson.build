testing = declare_dependency(include_directories: include_directories('.'), dependencies: cmocka)

python = find_program('python3')
unittest = ['-B', '-m', 'unittest']

subdir('base')
subdir('model')
subdir('codec')
subdir('read/ctf/metadata')
subdir('read/ctf')
subdir('write')
subdir('history')
subdir('kernel')
subdir('query')
subdir('cli')
subdir('fuzz')
subdir('scripts')
