parts += static_library('host',
  'caf_actor_host.cpp',
  'caf_gateway.cpp',
  'child_process.cpp',
  'cores.cpp',
  'credentials.cpp',
  'thread_room.cpp',
  'tls_sockets.cpp',
  kwargs: part_settings)
