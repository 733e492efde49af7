sources = files(
  'chrome.c',
  'cpuprofile.c',
  'link.c',
  'nodes.c',
  'recording.c',
  'samples.c',
)
uses = [codec, model]
