subdir('syntax')
subdir('read')
subdir('write')
subdir('store')
