commands = static_library('commands',
  'break_at.cpp',
  'commands/calibrate.cpp',
  'commands/check.cpp',
  'commands/compare.cpp',
  'commands/conform.cpp',
  'commands/control.cpp',
  'commands/cost_import.cpp',
  'commands/cost_price.cpp',
  'commands/list.cpp',
  'commands/node.cpp',
  'commands/plan.cpp',
  'commands/run.cpp',
  'commands/schema.cpp',
  'commands/serve.cpp',
  'commands/spec.cpp',
  'commands/sweep.cpp',
  'console.cpp',
  'interrupt.cpp',
  'own_kind.cpp',
  'progress.cpp',
  'topology_arguments.cpp',
  kwargs: part_settings)

# CLI11 is slow to optimise. But this object is linked first, so the whole program gets its copies of
# inline functions, such as those of std::string.
entry = static_library('orrery-main', 'main.cpp',
  dependencies: [headers, dependency('CLI11', include_type: 'system')],
  override_options: [get_option('optimization') == '2' ? 'optimization=1' : 'optimization=0'])
