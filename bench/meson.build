executable('embedded', 'embedded.c', dependencies: weir_dep)
executable('meter', 'meter.c')
