python = import('python').find_installation(get_option('python'), pure: false)
nanobind = run_command(python, '-c', 'import nanobind; print(nanobind.__path__[0])',
  check: true).stdout().strip()

# Through this link its path is the same in every build, so that a compiler cache can serve them all.
run_command('ln', '-sfn', nanobind, meson.current_build_dir() / 'nanobind', check: true)
nanobind_headers = declare_dependency(
  dependencies: python.dependency(include_type: 'system'),
  compile_args: ['-isystempython/nanobind/include'])
nanobind_library = static_library('nanobind',
  configure_file(input: nanobind / 'src/nb_combined.cpp', output: 'nanobind.cpp', copy: true),
  cpp_args: ['-isystempython/nanobind/src', '-isystempython/nanobind/ext/robin_map/include',
    '-fno-strict-aliasing', '-DNDEBUG', '-w'],
  dependencies: nanobind_headers,
  override_options: ['debug=false', 'unity=off'])

# It shows nothing but its entry point, so that no other library in the process binds to its code.
exports = meson.current_source_dir() / 'bindings/exports.map'
python_module = python.extension_module('_core',
  'bindings/control.cpp',
  'bindings/engines.cpp',
  'bindings/extension_views.cpp',
  'bindings/extensions.cpp',
  'bindings/gil.cpp',
  'bindings/job.cpp',
  'bindings/jobs.cpp',
  'bindings/module.cpp',
  'bindings/sweep.cpp',
  # Since exports.map hides every name, GCC need not warn of classes that hold nanobind's hidden ones.
  cpp_args: ['-DNDEBUG', '-Wno-attributes'],
  gnu_symbol_visibility: 'default',
  dependencies: [headers, nanobind_headers],
  link_with: [sdk_library, nanobind_library],
  link_args: ['-Wl,--version-script=' + exports] + (get_option('wheel') ? ['-s'] : []),
  link_depends: exports,
  override_options: ['debug=false'] + seldom_run['override_options'],
  subdir: 'orrery',
  install: get_option('wheel'),
  install_tag: 'python-runtime')
alias_target('python-module', python_module)

if get_option('wheel')
  install_subdir('orrery', install_dir: python.get_install_dir(), install_tag: 'python-runtime',
    exclude_directories: ['__pycache__', 'engines/__pycache__', 'engines/atom/__pycache__',
      'engines/sglang/__pycache__', 'engines/vllm/__pycache__'])
  # The module has its own copy of the configs. These are for people to read.
  foreach folder : ['configs', 'topologies']
    install_subdir('..' / folder, install_dir: python.get_install_dir() / 'orrery',
      install_tag: 'python-runtime')
  endforeach
endif
