library_sources += files(
  'database.c',
  'rows.c',
  'sqlite_writer.c',
)
library_dependencies += dependency('sqlite3', version: '>= 3.25')
