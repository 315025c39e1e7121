parts += static_library('clock',
  'authority.cpp',
  'authority_actor.cpp',
  'clock_wire.cpp',
  'lp_table.cpp',
  'network.cpp',
  'time.cpp',
  kwargs: always_run)
