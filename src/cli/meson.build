cli_sources = files(
  'command.c',
  'console.c',
  'events.c',
  'flags.c',
  'help.c',
  'info.c',
  'main.c',
  'overview.c',
  'report.c',
  'session.c',
  'state.c',
  'tables.c',
)
