sources = files('energy.c', 'events.c', 'measures.c', 'reader.c', 'unwind.c', 'waits.c')
uses = [model, symbols]
