hot_flow += files('csv_table.cpp')

parts += static_library('base',
  'decimal.cpp',
  'document.cpp',
  'fields.cpp',
  'json.cpp',
  'json_reader.cpp',
  'line_reader.cpp',
  'node.cpp',
  'problem.cpp',
  'table.cpp',
  'unpacked_file.cpp',
  kwargs: part_settings)
