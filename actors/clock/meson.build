hot_flow += files(
  'authority.cpp',
  'authority_actor.cpp',
  'clock_wire.cpp',
  'lp_table.cpp',
  'network.cpp',
  'time.cpp')
