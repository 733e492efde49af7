sources = files(
  'document.c',
  'json.c',
)
uses = [base, yajl]
