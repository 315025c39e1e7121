test_parts += static_library('test-support',
  'deployment.cpp',
  'fiber.cpp',
  'files.cpp',
  'live_run.cpp',
  'program.cpp',
  'seeded_network.cpp',
  'shuffled_run.cpp',
  kwargs: test_settings)
