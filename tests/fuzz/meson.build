targets = files('frames.cpp', 'requests.cpp', 'targets.cpp')
test_parts += static_library('fuzz-tests', targets, 'seeds_test.cpp', kwargs: test_settings)

# Only scripts/fuzz sets this flag.
if '-fsanitize=fuzzer-no-link' in get_option('cpp_args')
  executable('orrery-fuzz', targets, '../support/deployment.cpp', '../support/files.cpp',
    dependencies: headers, link_with: parts, link_args: '-fsanitize=fuzzer',
    override_options: ['optimization=0'])
endif
