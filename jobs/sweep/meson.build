parts += static_library('sweep',
  'comparison.cpp',
  'figures.cpp',
  'sweep.cpp',
  'sweep_data.cpp',
  'sweep_text.cpp',
  kwargs: seldom_run)
