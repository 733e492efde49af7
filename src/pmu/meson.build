sources = files(
  'sysfs.c',
)
uses = [codec]
