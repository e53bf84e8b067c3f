# A folder uses only the folders before it.
subdir('base')
subdir('flow')
subdir('rdf')
subdir('query')
subdir('eval')
subdir('redland')
subdir('io')
