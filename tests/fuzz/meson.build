targets = files('frames.cpp', 'requests.cpp', 'targets.cpp')
test_parts += static_library('fuzz-tests', targets, 'seeds_test.cpp', kwargs: test_settings)

# Only scripts/fuzz sets this flag. Its program leaves out CAF and the commands.
if '-fsanitize=fuzzer-no-link' in get_option('cpp_args')
  fuzzed = [static_library('fuzzed-cluster',
    '../../actors/cluster/topology/extensions.cpp',
    '../../jobs/calibrate/measured_runs.cpp',
    '../../jobs/calibrate/benchmark_case.cpp',
    '../../actors/cluster/topology/hosts.cpp',
    '../../actors/cluster/topology/lifecycle_keys.cpp',
    '../../actors/cluster/topology/overrides.cpp',
    '../../jobs/plan/search_space.cpp',
    '../../actors/cluster/topology/topology.cpp',
    kwargs: part_settings)]
  foreach part : parts
    if part.name() in ['schema', 'build-info', 'shipped-files', 'base', 'spec', 'cost', 'clock', 'lp-core', 'lp', 'json-trace', 'openai']
      fuzzed += part
    endif
  endforeach
  executable('orrery-fuzz', targets, '../support/deployment.cpp', '../support/files.cpp',
    dependencies: headers, link_with: fuzzed, link_args: '-fsanitize=fuzzer',
    override_options: ['optimization=0'])
endif
