library_sources += files('json.c', 'quads.c', 'separated.c', 'spelling.c', 'table.c', 'writer.c')
