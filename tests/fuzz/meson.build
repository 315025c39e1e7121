targets = files('frames.cpp', 'targets.cpp')
test_parts += static_library('fuzz-tests', targets, 'seeds_test.cpp', kwargs: test_settings)

# Only scripts/fuzz sets this flag. Its program leaves out CAF and the commands.
if '-fsanitize=fuzzer-no-link' in get_option('cpp_args')
  fuzzed = [static_library('fuzzed-cluster',
    '../../actors/cluster/extensions.cpp',
    '../../actors/cluster/fit/benchmark_case.cpp',
    '../../actors/cluster/hosts.cpp',
    '../../actors/cluster/lifecycle_keys.cpp',
    '../../actors/cluster/overrides.cpp',
    '../../actors/cluster/plan/search_space.cpp',
    '../../actors/cluster/topology.cpp',
    kwargs: part_settings)]
  foreach part : parts
    if part.name() in ['schema', 'build-info', 'spec', 'cost', 'clock', 'lp-core', 'lp', 'json-trace', 'measured-runs']
      fuzzed += part
    endif
  endforeach
  executable('orrery-fuzz', targets, '../support/deployment.cpp', '../support/files.cpp',
    dependencies: headers, link_with: fuzzed, link_args: '-fsanitize=fuzzer',
    override_options: ['optimization=0'])
endif
