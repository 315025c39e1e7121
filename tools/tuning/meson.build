# The hot sources are compiled twice. The first time, they count which way each branch goes in some
# typical runs. The compiler then lays them out for those counts, which changes no result.
hot_units = {'hot-engine': hot_engine, 'hot-flow': hot_flow}
hot_settings = part_settings
hot_args = []
counts = []

if get_option('optimization') == '2'
  hot_settings += {'override_options': ['optimization=3']}
endif
if get_option('optimization') == '2' and meson.get_compiler('cpp').get_id() == 'gcc'
  # In a unit so large, GCC would soon have used up its allowance, and call even the least functions.
  hot_args += ['--param=inline-unit-growth=200', '--param=large-function-growth=400',
    '--param=max-inline-insns-auto=60']

  # A developer's build has no units, and must be quick. The other builds have counters or checks
  # of their own, or cannot run here.
  if (get_option('unity') == 'on' and get_option('b_pgo') == 'off' and not get_option('b_coverage')
      and get_option('b_sanitize') == 'none' and meson.can_run_host_binaries())
    # Otherwise a private function is known by the name of its object, which differs between the two.
    hot_args += '--param=profile-func-internal-id=1'
    counting = []
    foreach name, sources : hot_units
      counting += static_library('counting-' + name, sources,
        cpp_args: hot_args + ['-fprofile-arcs', '-g0'], kwargs: hot_settings)
    endforeach
    counting_orrery = executable('counting-orrery', '../../cli/orrery.cpp',
      link_whole: counting, link_with: parts + [entry, commands], link_args: ['-fprofile-arcs', '-s'],
      dependencies: headers)
    counts = custom_target('branch-counts', input: counting, output: 'branch_counts.hpp',
      depend_files: '../../scripts/typical-runs',
      command: [find_program('../../scripts/count-branches'), counting_orrery, '@OUTPUT@', '@INPUT@'])
    # Code that no typical run reaches is still compiled for speed. Two threads may lose each other's
    # counts. With a profile GCC's flow warnings are unreliable, and the first compilation has them.
    hot_args += ['-fbranch-probabilities', '-fprofile-partial-training', '-fprofile-correction', '-w',
      '-include', 'branch_counts.hpp']
    # Now that it knows which calls are hot, it may inline large functions there.
    hot_args += ['--param=max-inline-insns-auto=300', '--param=max-inline-insns-single=600',
      '--param=large-function-insns=20000', '--param=large-stack-frame-growth=5000']
  endif
endif

foreach name, sources : hot_units
  parts += static_library(name, sources, counts, cpp_args: hot_args, kwargs: hot_settings)
endforeach
