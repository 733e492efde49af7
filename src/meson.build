# Each folder sets its `sources` and what it `uses`, and becomes a dependency of the name given here.
# So a unit test links its own layer alone.
layers = {
  'base': 'base',
  'assets': 'assets',
  'model': 'model',
  'codec': 'codec',
  'symbols': 'symbols',
  'ctf_metadata': 'read/ctf/metadata',
  'ctf': 'read/ctf',
  'read_energy': 'read/energy',
  'read_folded': 'read/folded',
  'read_ftrace': 'read/ftrace',
  'read_oak': 'read/oak',
  'read_perf': 'read/perf',
  'read_pprof': 'read/pprof',
  'read_recording': 'read/recording',
  'read_speedscope': 'read/speedscope',
  'read_v8': 'read/v8',
  'read_xctrace': 'read/xctrace',
  'write': 'write',
  'history': 'history',
  'kernel': 'kernel',
  'identify': 'profile/identify',
  'profile': 'profile',
  'cost': 'cost',
  'pmu': 'pmu',
  'metrics': 'pmu/metrics',
  'query': 'query',
  'chart': 'chart',
  'record': 'record',
  'record_collect': 'record/collect',
  'record_sample': 'record/sample',
  'record_stat': 'record/stat',
  'sql': 'sql',
  'api': 'api',
  'export_ctf': 'export/ctf',
  'export_oak': 'export/oak',
  'export_perfetto': 'export/perfetto',
  'export_stacks': 'export/stacks',
  'export_html': 'export/html',
  'export': 'export',
  'view': 'view',
}

archives = {}
foreach name, folder : layers
  subdir(folder)
  # Without the last argument, our archive.h and time.h would hide the system's.
  archive = static_library(name, sources, dependencies: uses, implicit_include_directories: false)
  set_variable(name, declare_dependency(link_with: archive, dependencies: uses))
  archives += {name: archive}
endforeach

subdir('cli')
