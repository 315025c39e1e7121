parts += static_library('sdk',
  'extensions.cpp',
  'jobs.cpp',
  'own_cost_source.cpp',
  'own_lp.cpp',
  'own_replica.cpp',
  'own_router_policy.cpp',
  'own_scheduling_policy.cpp',
  'timer_queue.cpp',
  'user_code.cpp',
  kwargs: part_settings)

install_subdir('../include/orrery', install_dir: get_option('includedir'))

to_prefix = '..'
foreach folder : get_option('libdir').split('/')
  to_prefix = to_prefix / '..'
endforeach
configure_file(input: 'orrery.pc.in', output: 'orrery.pc',
  install_dir: get_option('libdir') / 'pkgconfig',
  configuration: {
    'to_prefix': to_prefix,
    'libdir': get_option('libdir'),
    'includedir': get_option('includedir'),
    'version': meson.project_version(),
    'requires': 'capnp hwloc libcrypto libssl libxxhash simdjson fmt yaml-cpp zlib',
  })
