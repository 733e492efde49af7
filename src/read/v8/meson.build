sources = files(
  'chrome.c',
  'cpuprofile.c',
  'events.c',
  'link.c',
  'nodes.c',
  'recording.c',
  'samples.c',
)
uses = [codec, model]
