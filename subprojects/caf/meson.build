# Debian's CAF has no pkg-config file.
project('caf', 'cpp')
caf_dep = []
foreach name : ['caf_core', 'caf_io', 'caf_openssl']
  caf_dep += meson.get_compiler('cpp').find_library(name, has_headers: 'caf/config.hpp')
endforeach
