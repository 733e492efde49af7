sources = files(
  'document.c',
  'fixed.c',
  'json.c',
)
uses = [base, yajl]
