project('orrery', 'cpp',
  version: '0.3.0',
  meson_version: '>= 1.0',
  default_options: ['cpp_std=c++20', 'optimization=2', 'debug=true', 'warning_level=2', 'unity_size=100'])

# A fused multiply-add rounds differently, and results must be the same bits on every host.
add_project_arguments('-ffp-contract=off', '-Wconversion', '-Wno-sign-conversion', '-Wshadow',
  '-Wno-missing-field-initializers', language: 'cpp')
# GCC 12 sees overlapping copies in plain std::string code (its bug 105329), and takes a file that
# is compiled with others for a header.
if meson.get_compiler('cpp').get_id() == 'gcc'
  add_project_arguments('-Wno-restrict', '-Wno-subobject-linkage', language: 'cpp')
  # Following each local variable through the optimiser is slow, and the gdb commands need none.
  add_project_arguments('-fno-var-tracking-assignments', language: 'cpp')
  # The program and the Python module share their objects, which are thus position-independent.
  # This lets them be inlined as those of a program are.
  add_project_arguments('-fno-semantic-interposition', language: 'cpp')
  # On x86, GCC would clear and copy a message with string instructions, which are slow to start.
  if host_machine.cpu_family() == 'x86_64'
    add_project_arguments('-mmemset-strategy=vector_loop:512:noalign,libcall:-1:noalign',
      '-mmemcpy-strategy=libcall:-1:noalign', language: 'cpp')
  endif
endif

# As the program starts, it looks for each symbol in the libraries in this order. Those with the
# most symbols come first.
libraries = [subproject('caf').get_variable('caf_dep'), meson.get_compiler('cpp').find_library('stdc++')]
foreach name : ['libcrypto', 'capnp', 'libssl', 'eigen3', 'fmt', 'hwloc', 'libxxhash', 'nlohmann_json', 'simdjson', 'threads', 'yaml-cpp', 'zlib']
  libraries += dependency(name, include_type: 'system')
endforeach
libraries += subproject('libcsv').get_variable('libcsv_dep')

data_folder = get_option('datadir') / 'orrery'
configure_file(input: 'cli/build_info.hpp.in', output: 'build_info.hpp',
  configuration: {'version': meson.project_version()})
build_info = configure_file(input: 'cli/build_info.cpp.in', output: 'build_info.cpp', configuration: {
  'source_folder': meson.project_source_root(),
  'build_folder': meson.project_build_root(),
  'installed_bin': get_option('prefix') / get_option('bindir'),
  'installed_data': get_option('prefix') / data_folder,
})
source_digest = custom_target('source-digest', output: 'source_digest.cpp', depfile: 'source_digest.d',
  command: [find_program('scripts/digest-sources'), meson.project_source_root(), '@OUTPUT@', '@DEPFILE@'])

subdir('schema')
headers = declare_dependency(
  sources: schema_headers,
  include_directories: include_directories('.', 'actors', 'include'),
  dependencies: libraries)

# One library for each folder. The scripts compile each as one unit, which more than halves a cold
# build; so even a name that is private to a file must be unique. The lint joins folders too.
part_settings = {'dependencies': headers}
# Folders that a run spends little time in compile a third faster so.
seldom_run = part_settings + {
  'override_options': get_option('optimization') == '2' ? ['optimization=1'] : []}
# The sources that a run spends most of its time in: those of an engine, and those that bring it
# requests. See tools/tuning.
hot_engine = []
hot_flow = []
parts = [
  static_library('schema', schema_sources, kwargs: part_settings),
  static_library('build-info', build_info, source_digest),
]
subdir('base')
# It links no build-info, whose digest changes with every source.
embed = executable('embed', 'tools/embed/main.cpp', 'actors/spec/document_wire.cpp',
  'actors/spec/evidence/measured_cells.cpp',
  link_with: [parts[0], parts[-1]], kwargs: seldom_run)
parts += static_library('shipped-files',
  custom_target('shipped-files', output: 'shipped_files.cpp', depfile: 'shipped_files.d',
    command: [find_program('scripts/embed-configs'), meson.project_source_root(), '@OUTPUT@', '@DEPFILE@', embed]),
  kwargs: seldom_run)
subdir('actors')
subdir('jobs')
subdir('cli')
subdir('sdk')
subdir('tools/tuning')
core = declare_dependency(link_with: parts, dependencies: headers)

# The one library that is installed. It takes in the objects of the others, so nothing compiles twice.
sdk_library = static_library('orrery',
  link_whole: parts + [entry, commands],
  dependencies: headers,
  install: true)
sdk = declare_dependency(link_with: sdk_library, dependencies: libraries,
  include_directories: include_directories('include'))
if get_option('python') != ''
  subdir('python')
endif
if get_option('wheel')
  subdir_done()
endif

# The program starts sooner with its own copy of these. scripts/package adds their licences.
copied = []
foreach name : ['capnp', 'yaml-cpp']
  copied += dependency(name, static: true, include_type: 'system')
endforeach
subdir('tools/late_loading')
orrery = executable('orrery', 'cli/orrery.cpp', late_loading, dependencies: copied + sdk,
  install: true)
# The program has its own copy of the configs. These are for people to read.
install_subdir('configs', install_dir: data_folder)
install_subdir('topologies', install_dir: data_folder)
install_data('tools/gdb/orrery.py', install_dir: data_folder / 'gdb')
install_subdir('examples', install_dir: data_folder, exclude_files: 'meson.build')
subdir('examples')

subdir('tools/refit')
subdir('tests')
