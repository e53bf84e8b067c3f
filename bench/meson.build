executable('embedded', 'embedded.c', dependencies: weir_dep)
