# The examples see what an installed Weir shows, and no more.
examples = {}
foreach name : ['fruit', 'fruit_join', 'keyed_count', 'pipeline', 'sparql_operator']
  examples += {name: executable(name, name + '.c', dependencies: [weir_dep, dependency('threads')])}
endforeach
