parts += static_library('serve',
  'catalog.cpp',
  'endpoint.cpp',
  'exchanges.cpp',
  'lateness.cpp',
  'replica_board.cpp',
  'routes.cpp',
  kwargs: part_settings)

# Plain functions from a request's bytes to a response's, which the fuzzer links alone.
parts += static_library('openai',
  'access.cpp',
  'openai_request.cpp',
  'openai_response.cpp',
  'prompt_tokens.cpp',
  kwargs: part_settings)

# Apart from the rest, so that Boost.Beast is seldom compiled. Its time is spent in the kernel.
parts += static_library('http-server', 'http_server.cpp',
  kwargs: seldom_run + {'override_options': seldom_run['override_options'] + 'debug=false'})
