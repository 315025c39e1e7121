targets = files('frames.cpp', 'requests.cpp', 'targets.cpp')
test_parts += static_library('fuzz-tests', targets, 'seeds_test.cpp', kwargs: test_settings)

# The readers among the cluster and the jobs. Every set-up checks that these files still exist.
fuzzed_readers = files(
  '../../actors/cluster/service_actors.cpp',
  '../../actors/cluster/topology/extensions.cpp',
  '../../actors/cluster/topology/hosts.cpp',
  '../../actors/cluster/topology/lifecycle_keys.cpp',
  '../../actors/cluster/topology/overrides.cpp',
  '../../actors/cluster/topology/topology.cpp',
  '../../jobs/calibrate/aiperf_result.cpp',
  '../../jobs/calibrate/bench_serve_result.cpp',
  '../../jobs/calibrate/guidellm_result.cpp',
  '../../jobs/calibrate/measured_runs.cpp',
  '../../jobs/calibrate/result_formats.cpp',
  '../../jobs/plan/search_space.cpp')

# Only scripts/fuzz sets this flag. Its program leaves out the rest of those, and the commands.
if '-fsanitize=fuzzer-no-link' in get_option('cpp_args')
  fuzzed = [static_library('fuzzed-readers', fuzzed_readers, kwargs: part_settings)]
  foreach part : parts
    if part.name() in ['schema', 'build-info', 'shipped-files', 'base', 'spec', 'cost', 'clock', 'lp-core', 'lp', 'json-trace',
        'host', 'launch', 'openai']
      fuzzed += part
    endif
  endforeach
  executable('orrery-fuzz', targets, '../support/deployment.cpp', '../support/files.cpp',
    dependencies: headers, link_with: fuzzed, link_args: '-fsanitize=fuzzer',
    override_options: ['optimization=0'])
endif
