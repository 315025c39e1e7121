subdir('page')

# Apart from the commands, so that the tests can call it.
parts += static_library('measured-runs', 'measured_runs.cpp', kwargs: seldom_run)

commands = static_library('commands',
  'attach.cpp',
  'benchmark_arguments.cpp',
  'break_at.cpp',
  'calibrate.cpp',
  'calibration_report.cpp',
  'check.cpp',
  'compare.cpp',
  'configs_folder.cpp',
  'console.cpp',
  'cost_import.cpp',
  'cost_price.cpp',
  'csv_rows.cpp',
  'inspect.cpp',
  'interrupt.cpp',
  'layout.cpp',
  'list.cpp',
  'metrics_file.cpp',
  'node.cpp',
  'out_folder.cpp',
  'output_file.cpp',
  'perfetto_file.cpp',
  'plan.cpp',
  'plan_folder.cpp',
  'plan_text.cpp',
  'progress.cpp',
  'replay.cpp',
  'report.cpp',
  'result_folder.cpp',
  'run.cpp',
  'schema.cpp',
  'shared_paths.cpp',
  'spec.cpp',
  'steer.cpp',
  'stored_result.cpp',
  'topology_arguments.cpp',
  kwargs: part_settings)

# CLI11 is slow to optimise, and parses a few words once.
entry = static_library('orrery-main', 'main.cpp',
  dependencies: [headers, dependency('CLI11', include_type: 'system')],
  override_options: ['optimization=0'])
