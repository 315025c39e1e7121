parts += static_library('calibrate',
  'benchmark_case.cpp',
  'calibration.cpp',
  'calibration_report.cpp',
  'least_squares.cpp',
  'measured_runs.cpp',
  'served_by.cpp',
  'spec_fit.cpp',
  kwargs: part_settings)
