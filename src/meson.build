# Each folder sets its `sources` and what it `uses`, and becomes a dependency of the name given here.
# So a unit test links its own layer alone.
layers = {
  'base': 'base',
  'model': 'model',
  'codec': 'codec',
  'ctf_metadata': 'read/ctf/metadata',
  'ctf': 'read/ctf',
  'write': 'write',
  'history': 'history',
  'kernel': 'kernel',
  'query': 'query',
}

archives = []
foreach name, folder : layers
  subdir(folder)
  # Without the last argument, our archive.h and time.h would hide the system's.
  archive = static_library(name, sources, dependencies: uses, implicit_include_directories: false)
  set_variable(name, declare_dependency(link_with: archive, dependencies: uses))
  archives += archive
endforeach

subdir('cli')
