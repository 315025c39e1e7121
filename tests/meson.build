# Tests are compiled without optimisation, which halves their build; the code under test has it.
test_settings = {
  'dependencies': headers,
  'cpp_args': '-DDOCTEST_CONFIG_SUPER_FAST_ASSERTS',
  'override_options': ['optimization=0', 'debug=false'],
}
test_parts = []
subdir('support')
subdir('base')
subdir('spec')
subdir('cost')
subdir('clock')
subdir('lp')
subdir('host')
subdir('cluster')
subdir('jobs')
subdir('cli')
subdir('fuzz')

# Orrery's objects come first, so that its copy of an inline function is the one that is kept.
tests = {'link_whole': parts + test_parts}
if get_option('tests_from') != ''
  tests = {'link_whole': parts, 'link_args': ['-Wl,--whole-archive']}
  foreach part : test_parts
    archive = part.full_path().replace(meson.project_build_root(), get_option('tests_from'))
    tests += {'link_args': tests['link_args'] + archive}
  endforeach
  tests += {'link_args': tests['link_args'] + '-Wl,--no-whole-archive'}
endif

test('orrery',
  executable('orrery-tests', 'main.cpp', kwargs: test_settings + tests),
  depends: [orrery, extended_orrery],
  timeout: 900)
