# To load OpenSSL and CAF's network libraries takes 3 ms, and most runs never call them. So the
# program is linked with a stub for each of their functions, which loads them at its first call.
# The linker then leaves the libraries out. Without the stubs it links them as usual.
late_loading = []
if host_machine.cpu_family() == 'x86_64' and not get_option('b_sanitize').contains('address')
  late_loading = [files('late_function.cpp'),
    custom_target('network-stubs', input: sdk_library, output: 'network_stubs.s',
      command: [find_program('../../scripts/write-network-stubs'), '@INPUT@', '@OUTPUT@',
        meson.get_compiler('cpp').cmd_array()])]
endif
